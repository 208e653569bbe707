#include "image/format/magic.h"

#include <string.h>

#define EXTRACT(tool) "; take the kernel out with " tool ", and give that"
#define MOUNT "; copy the kernel out of it, and give that"

bool has_magic(GBytes *file, size_t offset, const char *magic)
{
    const void *bytes = g_bytes_get_region(file, 1, offset, strlen(magic));
    return bytes && memcmp(bytes, magic, strlen(magic)) == 0;
}

const char *magic_refusal(GBytes *file)
{
    /* A disk comes last, since other formats begin with a boot sector too. */
    static const struct {
        size_t offset;
        const char *magic, *refusal;
    } KINDS[] = {
        {56, "ARM\x64", "a kernel for another architecture, arm64; give one for x86-64"},
        {56, "RSC\x05", "a kernel for another architecture, RISC-V; give one for x86-64"},
        {4, "zimg", "an EFI zboot image; give the vmlinux that it was made from"},
        {257, "ustar", "a tar archive" EXTRACT("tar")},
        {0, "07070", "a cpio archive, such as an initramfs; give the kernel that goes with it"},
        {0, "PK\x03\x04", "a zip archive" EXTRACT("unzip")},
        {0, "7z\xbc\xaf", "a 7-Zip archive" EXTRACT("7z")},
        {0, "!<arch>\ndebian-binary", "a Debian package inside another file; give the package itself"},
        {0, "\xed\xab\xee\xdb", "an RPM package inside another file; give the package itself"},
        {0, "!<arch>\n", "an ar archive, such as a library; give the linked kernel"},
        {0, "!<thin>\n", "an ar archive, such as vmlinux.a; give the linked kernel"},
        {0, "hsqs", "a SquashFS image, such as a snap" EXTRACT("unsquashfs")},
        {0, "\x27\x05\x19\x56", "a U-Boot image" EXTRACT("dumpimage")},
        {0, "\xd0\x0d\xfe\xed", "a device tree or FIT image" EXTRACT("dumpimage")},
        {0, "ANDROID!", "an Android boot image" EXTRACT("unpack_bootimg")},
        {0, "CHROMEOS", "a ChromeOS kernel partition" EXTRACT("vbutil_kernel --get-vmlinuz")},
        {0, "QFI\xfb", "a QCOW disk image" MOUNT},
        {0, "KDMV", "a VMDK disk image" MOUNT},
        {0, "vhdxfile", "a VHDX disk image" MOUNT},
        {0x8001, "CD001", "an ISO 9660 image" MOUNT},
        {0x438, "\x53\xef", "an ext2, ext3 or ext4 file system" MOUNT},
        {510, "\x55\xaa", "a disk image or boot sector" MOUNT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(KINDS); i++)
        if (has_magic(file, KINDS[i].offset, KINDS[i].magic))
            return KINDS[i].refusal;
    return NULL;
}
