traced = as_released + {'c_args': as_released['c_args'] + '-finstrument-functions'}
rounds_sources = files('programs/rounds.c')

harm_needs = [
  hotwick_cli, record_helpers, record_programs,
  executable('soak', 'programs/soak.c', rounds_sources, include_directories: tests_inc,
    kwargs: as_released),
  executable('soak-traced', 'programs/soak.c', rounds_sources, include_directories: tests_inc,
    kwargs: traced),
  shared_module('rounds', rounds_sources, include_directories: tests_inc, kwargs: as_released),
]

foreach name : ['soak']
  test(name, find_program('test-@0@.py'.format(name)),
    env: {'HW_TEST_BUILD': meson.project_build_root(), 'LC_ALL': 'C.UTF-8',
          'HW_TEST_SANITIZE': get_option('b_sanitize'), 'PYTHONDONTWRITEBYTECODE': '1'},
    depends: harm_needs, suite: 'harm', protocol: 'tap', timeout: 600)
endforeach

alias_target('harm-programs', harm_needs)
