TYPE = float
OP = toy

ifneq ($(words $(TYPE)) $(filter int float double,$(TYPE)),1 $(TYPE))
$(error TYPE must be int, float or double, not '$(TYPE)')
endif
# The operations are the names in the student's `enum op`.
OPS := $(sort toy div add none \
    $(shell grep -aowh 'OP_[A-Z0-9_]*' $(SRC)/sparse.cu | cut -c4- | tr A-Z a-z))
ifneq ($(words $(OP)) $(filter $(OPS),$(OP)),1 $(OP))
$(error OP must be one of $(OPS), not '$(OP)')
endif

GIVEN = $(wildcard $(LAB_DIR)/*.c lib/matrix/*.c)
STUDENT = $(LAB_DIR)/bridge.cu
SETTINGS := -DLAB_TYPE=$(TYPE) -DLAB_OP_NAME=$(OP) -DLAB_OP=OP_$(shell echo $(OP) | tr a-z A-Z)

extras:
	@[ -e in.rua ] || { cat datasets/sample.rua >in.rua && echo 'Copied a sample matrix to in.rua'; }
