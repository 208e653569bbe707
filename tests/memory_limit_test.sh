#!/usr/bin/env bash
# Under a limit on its addresses, a run either gives its verdict or says that memory ran out.
. tests/lib.sh
. tests/images/lib.sh

kernel=$WORK/kernel
build_image "$kernel" alternatives -DCOUNT=2 -DREFUSED_FLAGS=0
printf '[machine]\nstar = 0x0023001000000000\nfmask = 0x47700\n[entry entry]\n[assume]\nuntraced = !TF && !RF\n' \
  >"$WORK/profile"
gzip <"$kernel" >"$kernel.gz"
zstd <"$kernel" >"$kernel.zst"
build_bzimage "$kernel.bz" "$kernel" zstd
capped() (ulimit -v $(($1 * 1024)) && exec "$EXITPROOF" "${@:2}")

least=40
until capped $least --version >/dev/null 2>&1; do ((least += 4, least < 400)) || fail "it never starts"; done
job=(check "$kernel".{gz,zst,bz,gz} -j 4 --profile "$WORK/profile" --xml "$REPORT" --bisect)
expect_status 0 capped $((least + 500)) "${job[@]}"
cp "$REPORT" "$WORK/old.xml"

shortages=0
for more in 2 6 12 20 30 45 60 80 100 130 160 200; do
  cp "$WORK/old.xml" "$REPORT"
  capped $((least + more)) "${job[@]}" >"$OUT" 2>"$ERR" && continue
  expect_equal $? 125
  expect_error '^exitproof: .*out of memory'
  ! cmp -s "$REPORT" "$WORK/old.xml" || fail "the old report was left"
  ((++shortages))
done
((shortages > 0)) || fail "memory never ran out"

head -c 300M /dev/zero | zstd -1 >"$WORK/large"
expect_status 2 capped $((least + 200)) check "$WORK/large"
expect_error 'large: out of memory'
