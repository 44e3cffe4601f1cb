unwind_sources = files(
  'hw-cfa.c',
  'hw-eh-frame.c',
  'hw-expression.c',
  'hw-rule.c',
  'hw-unwind.c',
  'x86/hw-arch-i386.c',
  'x86/hw-arch-x86-64.c',
  'x86/hw-mono-frame.c',
  'x86/hw-x86-decode.c',
  'x86/hw-x86-scan.c',
  'x86/hw-x86-sites.c',
)

unwind_dep = declare_dependency(
  link_with: static_library('hw-unwind',
    unwind_sources,
    include_directories: src_inc,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  include_directories: src_inc,
)
