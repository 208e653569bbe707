/* The MSRs, and the bits of CR4, that steer entries and exits. */
#pragma once

#define MSR_SYSENTER_CS 0x174U
#define MSR_SYSENTER_ESP 0x175U
#define MSR_SYSENTER_EIP 0x176U
#define MSR_FRED_CONFIG 0x1d4U
#define MSR_EFER 0xc0000080U
#define MSR_STAR 0xc0000081U
#define MSR_LSTAR 0xc0000082U
#define MSR_CSTAR 0xc0000083U
#define MSR_FMASK 0xc0000084U
#define MSR_FS_BASE 0xc0000100U
#define MSR_GS_BASE 0xc0000101U
#define MSR_KERNEL_GS_BASE 0xc0000102U

enum { CR4_FSGSBASE = 16, CR4_PCIDE = 17, CR4_SMAP = 21, CR4_CET = 23, CR4_FRED = 32 };
