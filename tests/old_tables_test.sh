#!/usr/bin/env bash
# The tables of Linux before 5.13 are told by their structure, whatever the banner says.
. tests/lib.sh
. tests/images/lib.sh

image=$WORK/image
site() { expect_answer "$image" "site=$1" "${@:2}"; }
natively() {
  expect_status 0 "$TOOLS/describe" "$image" "site=$1"
  expect_output "^!272: $2\$"
}

for form in 319 504 415; do
  build_image "$image" old_linux -DFORM=$form
  site lone_call '1: call elsewhere;' 'else: nop5;'
  site lone_jump '1: jmp elsewhere;' 'else: nop5;'
  site static_branch 'key: jmp elsewhere;' 'else: nop5;'
  natively absolute_call 'call native_function; nop2;'
  site saving_call 'it holds more than the branch to its paravirt operation'
  natively slow_exit 'jmp native_iret; nop1;'
  natively fast_exit 'jmp native_usergs_sysret64; nop1;'
  if ((form == 504)); then
    natively saving_cli 'cli; nop7;'
  else
    natively saving_cli 'cli; cld; nop6;' # the image's own template
  fi
  if ((form == 319)); then
    expect_answer "$image" resumes=warning stops # an odd line number is no flag
  else
    expect_answer "$image" resumes=warning resumes
    site whole_retpoline '1: call r11; nop8; nop8; nop5;' 'else: call r11; nop8; nop8; nop5;'
  fi
done

expect_status 0 "$TOOLS/describe" "$image" word=warning
expect_output 'c30b0f '
site entry_SYSCALL_64_trampoline 'else: mov [entry_stack_storage+0xff8];'
site load_stack 'else: mov [cpu_tss_rw+0xc];'
site stray_call 'it runs at an alias, where its relative operand leads to nothing known'

# CVE-2021-4440: the function has a VERW that the template lacks.
for form in 415 504; do
  build_image "$image" old_linux -DFORM=$form -DLOST_VERW
  site fast_exit "the exit that boot copies there differs from the paravirt operation's function"
done
