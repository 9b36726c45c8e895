# The order of the stages of .ci/run, which runs two at a time. Each stage uses every processor when
# it can, so one fills the time that the other spends waiting. The longest start first.

need_tools = packaging lint browser live fuzz
stages = sanitize tools threads $(need_tools) distcheck

.PHONY: all packages check $(stages)
all: $(stages)
	@echo 'Every stage passed.'

check: packages
$(stages): check
$(need_tools): tools

packages check $(stages):
	@.ci/run $@
