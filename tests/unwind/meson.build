unwind_test_dep = declare_dependency(
  link_with: static_library('hw-test-self', 'hw-test-self.c', dependencies: [glib_dep, unwind_dep]),
  compile_args: ['-O2', '-fomit-frame-pointer'],
  dependencies: [support_dep, unwind_dep],
)

foreach name, extra : {
  'damage': [],
  'hooks': [declare_dependency(sources: 'hw-test-toy.c')],
  'link-register': [],
  'tables': [dependency('libdw'), dependency('libelf')],
  'walk': [],
}
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      export_dynamic: true,
      dependencies: [unwind_test_dep, extra],
    ),
    suite: 'unwind', kwargs: gtest)
endforeach

# Each linker writes its own PLT, and only bfd gives it unwind entries.
step_lib = static_library('test-step', 'test-step.c', dependencies: unwind_test_dep)
foreach linker : ['bfd', 'lld', 'mold']
  if cc.has_link_argument('-fuse-ld=' + linker)
    test('step-' + linker,
      executable('test-step-' + linker,
        link_whole: step_lib,
        link_args: ['-fuse-ld=' + linker, '-Wl,-z,lazy'],
        dependencies: unwind_test_dep,
      ),
      suite: 'unwind', kwargs: gtest)
  endif
endforeach
