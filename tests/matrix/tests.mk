# Builds this folder's programs in $(TO) with $(FLAGS), for matrix_support.py.
.DELETE_ON_ERROR:
.SECONDARY:
COMPILE = cc -std=c11 -Wall -Wextra -Werror -Ilib $(FLAGS)
SHARED := $(wildcard lib/matrix/*.h) tests/matrix/tests.mk tests/matrix/matrix_support.py

$(TO)/%: tests/matrix/%.c $(patsubst lib/matrix/%.c,$(TO)/%.o,$(wildcard lib/matrix/*.c))
	$(COMPILE) $^ -lm -o $@

$(TO)/%.o: lib/matrix/%.c $(SHARED)
	$(COMPILE) -c $< -o $@
