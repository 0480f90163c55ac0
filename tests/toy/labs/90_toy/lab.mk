GIVEN = $(LAB_DIR)/driver.c
STUDENT = $(SRC)/toy.c
