#!/usr/bin/env bash
# A kernel is read from a unified image, xen.efi, a .deb or an .rpm. Other containers are refused by name.
. tests/lib.sh
. tests/images/lib.sh

elf=$WORK/elf vmlinuz=$WORK/vmlinuz file=$WORK/file tree=$WORK/tree
build_image "$elf" linux -DENTRY_SIZE=14
build_bzimage "$vmlinuz" "$elf" xz

expect_holds() { # FILE: it unpacks to the kernel
  expect_status 0 "$TOOLS/plant" "$1" "$WORK/unpacked"
  cmp "$elf" "$WORK/unpacked"
}

refused() { # FILE CAUSE
  run 2 check "$1"
  expect_error "$1: .*$2"
}

build_efi() { # OUTPUT [SECTION=FILE]...
  for section in "${@:2}"; do printf '.section %s, "a"\n.incbin "%s"\n' "${section%%=*}" "${section#*=}"; done |
    cat <(echo '.globl start; start: ret') - | clang --target=x86_64-windows -c -x assembler - -o "$WORK/efi.o"
  ld -m i386pep --subsystem 10 -e start "$WORK/efi.o" -o "$1"
}

fill_tree() { # [PATH=FILE]...
  rm -rf "$tree" && mkdir -p "$tree/usr/share/doc"
  echo 'A kernel.' >"$tree/usr/share/doc/README"
  for each; do install -D "${each#*=}" "$tree/${each%%=*}"; done
}

build_deb() { # COMPRESSOR
  install -dm 755 "$tree/DEBIAN"
  printf 'Package: kernel\nVersion: 1\nArchitecture: amd64\nMaintainer: x\nDescription: x\n' >"$tree/DEBIAN/control"
  expect_status 0 dpkg-deb "-Z$1" --build "$tree" "$file"
}

build_rpm() { # PAYLOAD
  printf '%s\n' 'Name: kernel' 'Version: 1' 'Release: 1' 'Summary: x' 'License: x' 'AutoReqProv: no' %description x \
    %install "cp -a $tree/. %{buildroot}" %files '/*' >"$WORK/spec"
  expect_status 0 rpmbuild -bb --nodeps --dbpath "$WORK/rpm/db" -D "_topdir $WORK/rpm" -D "_tmppath $WORK/rpm" \
    -D "_binary_payload $1" -D '__os_install_post %{nil}' -D '_build_id_links none' "$WORK/spec"
  mv "$WORK"/rpm/RPMS/*/*.rpm "$file"
}

echo quiet >"$WORK/cmdline"
build_efi "$WORK/uki" .cmdline="$WORK/cmdline" .linux="$vmlinuz" .initrd="$WORK/cmdline"
expect_holds "$WORK/uki"
gzip <"$WORK/uki" >"$file"
expect_holds "$file"
for size in 70 200 500 2000; do
  head -c $size "$WORK/uki" >"$file"
  refused "$file" 'cut short|not an x86-64 kernel'
done
cp "$WORK/uki" "$file" && poke "$file" "$(grep -obUam1 '\.initrd' "$file" | cut -d: -f1)" 8 0x78756e696c2e
refused "$file" 'more than one kernel'
cp "$WORK/uki" "$file" && poke "$file" 0x84 2 0xaa64
refused "$file" arm64
build_efi "$file"
refused "$file" 'an EFI or Windows program'

# Links, maps and copies beside the kernel do not count.
fill_tree boot/vmlinuz-1="$vmlinuz" lib/modules/1/vmlinuz="$vmlinuz" boot/vmlinuz-1.hmac="$WORK/cmdline"
ln -s vmlinuz-1 "$tree/boot/vmlinuz"
for payload in w9.gzdio w1.xzdio w3.zstdio; do
  build_rpm $payload
  expect_holds "$file"
done
head -c -300 "$file" >"$WORK/short"
refused "$WORK/short" 'cannot be unpacked'
echo x >"$tree/"$'latin-1\xf0'
for compressor in none gzip zstd xz; do
  build_deb $compressor
  expect_holds "$file"
done
head -c -300 "$file" >"$WORK/short"
refused "$WORK/short" 'cannot be unpacked'
fill_tree lib/modules/1/vmlinuz-virt.efi="$WORK/uki" && build_rpm w1.xzdio
expect_holds "$file"
fill_tree boot/vmlinuz-1="$vmlinuz" boot/vmlinuz-2="$WORK/uki" && build_deb xz
refused "$file" 'more than one kernel, boot/vmlinuz-1 and boot/vmlinuz-2'
fill_tree boot/vmlinuz-1="$WORK/cmdline" && build_deb xz
refused "$file" 'boot/vmlinuz-1: not an x86-64 kernel'
fill_tree && build_deb xz
refused "$file" 'holds no vmlinuz.*linux-binary'

tar -cf "$file" -C "$WORK" vmlinuz
refused "$file" 'is a tar archive; take the kernel out with tar'
tar -cJf "$file" -C "$WORK" vmlinuz
refused "$file" 'holds a tar archive'
(cd "$WORK" && echo vmlinuz | cpio --quiet -oH newc | zstd) >"$file"
refused "$file" 'holds a cpio archive, such as an initramfs'
rm "$file" && ar rc "$file" "$elf"
refused "$file" 'an ar archive'
while read -r offset magic name; do
  head -c 64K /dev/zero | tr '\0' '\1' >"$file"
  printf '%b' "$magic" | dd of="$file" bs=1 seek="$offset" conv=notrunc status=none
  refused "$file" "$name.*give"
done <<'END'
0 PK\3\4 zip archive
0 hsqs SquashFS
0 QFI\xfb QCOW
0 MZ\0\0zimg zboot
56 ARMd arm64
510 \x55\xaa disk image
32769 CD001 ISO 9660
END

# Debian's own xen.efi, in a package. The report names the file that it speaks of.
efi=$(echo "$(xen_files 4.20)"/boot/xen-*.efi)
fill_tree boot/xen-4.20.efi="$efi" boot/xen-4.20.gz="${efi%.efi}.gz" && build_deb none
run_xml 0 check "$file"
expect_xpath "//image[@profile='xen']/inferred[@name='member'][.='boot/xen-4.20.efi']"
expect_output 'restore_all_guest.*entry\.S:[0-9]+'
expect_equal "$("$TOOLS/symbols" "$efi" | awk '{ print $1, $3 }' | sort)" \
  "$(nm "$efi" | awk '$2 !~ /[aAN]/ { print $1, $3 }' | sort)"
