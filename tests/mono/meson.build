mono_helper = shared_library('hw-mono-helper', 'helper.c',
  c_args: ['-O2', '-g', '-fomit-frame-pointer'],
  dependencies: dependency('threads'),
  override_options: ['b_sanitize=none', 'b_coverage=false'],
)

foreach name : ['launch', 'mono']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: record_test_dep),
    suite: 'mono',
    depends: [record_test_needs, mono_helper],
    kwargs: gtest,
  )
endforeach
