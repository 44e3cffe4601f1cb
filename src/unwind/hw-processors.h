/* The processors that a build can meet: its own and, where there is one, that of its 32-bit
 * programs. A port adds a branch here and a folder in arch/. */
#pragma once

#include <stdint.h>

typedef struct _HwArch HwArch;
typedef struct _HwCodeAnalysis HwCodeAnalysis;

#if defined(__x86_64__) || defined(__i386__)

/* The greatest n_registers among them, and a type with a bit for each. */
#define HW_UNWIND_MAX_REGISTERS 17
typedef uint32_t HwRegisterMask;
/* How many registers a sample from the kernel holds, even one of a 32-bit thread. */
#define HW_N_KERNEL_REGISTERS 17

extern const HwArch hw_arch_i386;
extern const HwArch hw_arch_x86_64;
extern const HwCodeAnalysis hw_code_analysis_x86_64;
#define hw_arch_32_bit hw_arch_i386
#define hw_arch_64_bit hw_arch_x86_64
#define hw_code_analysis_64_bit hw_code_analysis_x86_64

#else
#error "The unwinder has no description of this processor"
#endif

#if UINTPTR_MAX == UINT32_MAX
#define hw_arch_native hw_arch_32_bit
#else
#define hw_arch_native hw_arch_64_bit
#endif
