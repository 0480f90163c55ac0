# For maintainers and instructors: docs/teaching.md.
.PHONY: marks

help::
	@echo 'make marks                      copy the marks in lab.toml to the handouts'

marks:
	@$(PYTHON_WITH) grader -m grader.course.marks
