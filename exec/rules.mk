# The guest in which the privileged instructions are compared with Bochs.
test-programs: $(BUILD)/tests/test_cases.guest
$(BUILD)/tests/test_cases.guest: $(addprefix $(BUILD)/guest/tests/guest/,test_cases.o shadow_stack.o)
