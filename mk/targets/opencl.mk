# A lab with a .cl file needs OpenCL, and its grading Oclgrind too. No other lab does.
.PHONY: opencl opencl-check opencl-sim
opencl:
	@sh mk/opencl.sh setup

opencl-check:
	@sh mk/opencl.sh setup-check

opencl-sim:
	@sh mk/opencl.sh setup-sim

OPENCL_LABS := $(sort $(foreach file,$(wildcard starter/*/*.cl),\
    lab$(firstword $(subst _, ,$(file:starter/%=%)))))
$(OPENCL_LABS): opencl
