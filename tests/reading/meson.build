reading_programs = [
  executable('even', 'programs/even.c', kwargs: as_released),
  executable('even-stripped', 'programs/even.c', link_args: '-s', kwargs: as_released),
]

foreach name : ['findings', 'simplify', 'terminal-rows']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [record_test_dep, query_dep]),
    suite: 'reading',
    depends: [record_test_needs, contender, reading_programs],
    kwargs: gtest,
  )
endforeach
