fuzz_deps = [disassembly_dep, test_formats_dep, session_dep, zlib_dep, zstd_dep]
fuzz_targets = static_library('hw-fuzz', 'hw-fuzz.c', 'hw-fuzz-agent.c', 'hw-fuzz-code.c',
  'hw-fuzz-go.c',
  'hw-fuzz-marks.c',
  'hw-fuzz-il.c', '../../src/agent/coreclr/hw-clr-il.c', '../../src/agent/coreclr/hw-clr-rewrite.c',
  'hw-fuzz-jit.c', 'hw-fuzz-launch.c', '../../src/agent/core/hw-bpf.c',
  'hw-fuzz-files.c', 'hw-fuzz-profile.c', 'hw-fuzz-publish.c',
  'hw-fuzz-suppressions.c',
  'hw-fuzz-debug.c', 'hw-fuzz-python.c', 'hw-fuzz-unwind.c', dependencies: fuzz_deps)

test('replay',
  executable('test-replay', 'test-replay.c', link_with: fuzz_targets, dependencies: fuzz_deps),
  suite: ['fuzz', 'replay'], kwargs: gtest)

foreach name : ['extremes', 'privacy']
  test(name, find_program('test-@0@.py'.format(name)),
    env: {
      'HW_TEST_CLI': hotwick_cli.full_path(),
      'HW_TEST_SANITIZE': get_option('b_sanitize'),
      'LC_ALL': 'C.UTF-8',
    },
    depends: [hotwick_cli, record_helpers], suite: 'fuzz', protocol: 'tap', timeout: 300)
endforeach

# tools/fuzz builds this one, in a folder of its own.
if cc.get_id() == 'clang'
  executable('fuzz',
    link_whole: fuzz_targets,
    link_args: '-fsanitize=fuzzer',
    dependencies: fuzz_deps,
    build_by_default: false,
  )
endif
