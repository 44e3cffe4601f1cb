python_programs = [executable('host', 'programs/host.c', kwargs: as_released)]
foreach name, defines : {
  'future': ['-DVERSION=0x036300f0'],
  'beta': ['-DVERSION=0x030e00b2'],
  'free-threaded': ['-DVERSION=0x030e01f0', '-DFREE_THREADED'],
  'other-objects': ['-DVERSION=0x030c01f0'],
}
  python_programs += executable(name, 'programs/stranger.c', export_dynamic: true,
    kwargs: as_released + {'c_args': as_released['c_args'] + defines})
endforeach

test_python = static_library('hw-test-python', 'hw-test-python.c', dependencies: record_test_dep)
foreach name : ['attach', 'harmless', 'stacks']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), link_with: test_python,
      dependencies: record_test_dep),
    suite: 'python',
    depends: [record_test_needs, python_programs],
    kwargs: gtest,
  )
endforeach
