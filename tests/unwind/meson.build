self_dep = declare_dependency(
  link_with: static_library('hw-test-self', 'hw-test-self.c', dependencies: [glib_dep, unwind_dep]),
  dependencies: [support_dep, unwind_dep],
)

foreach name : ['walk']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      c_args: ['-O2', '-fomit-frame-pointer'],
      export_dynamic: true,
      dependencies: self_dep,
    ),
    suite: 'unwind', kwargs: gtest)
endforeach
