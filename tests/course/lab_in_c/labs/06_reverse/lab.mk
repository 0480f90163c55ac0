STUDENT = $(LAB_DIR)/driver.cu
