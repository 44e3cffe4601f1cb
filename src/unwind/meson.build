unwind_sources = files(
  'hw-arch-x86.c',
  'hw-cfa.c',
  'hw-eh-frame.c',
  'hw-expression.c',
  'hw-rule.c',
  'hw-unwind.c',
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
