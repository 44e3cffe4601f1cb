sampler_sources = files(
  'core/hw-arch.c',
  'core/hw-bpf.c',
  'core/hw-clocks.c',
  'core/hw-lines.c',
  'core/hw-link.c',
  'core/hw-maps.c',
  'core/hw-go-module.c',
  'core/hw-modules.c',
  'core/hw-sampler.c',
  'core/hw-seccomp.c',
  'core/hw-signal.c',
  'core/hw-thread.c',
  'core/hw-walk.c',
  'native/hw-next.c',
  'python/hw-interpreters.c',
  'python/hw-own-memory.c',
  'python/hw-python-code.c',
  'python/hw-python-walk.c',
)

agent_sources = sampler_sources + files(
  'core/hw-agent.c',
  'core/hw-child.c',
  'core/hw-command.c',
  'core/hw-environment.c',
  'core/hw-footprint.c',
  'native/hw-wrap-exec.c',
  'native/hw-wrap-limits.c',
  'native/hw-wrap-seccomp.c',
  'native/hw-wrap-signals.c',
  'native/hw-wrap-syscall.c',
  'native/hw-wrap-threads.c',
  'v8/hw-v8.c',
  'alloc/hw-blocks.c',
  'alloc/hw-alloc-counter.c',
  'alloc/hw-fingerprint.c',
  'alloc/hw-alloc-tracker.c',
  'alloc/hw-live-blocks.c',
  'alloc/hw-objects.c',
  'alloc/hw-word-map.c',
  'calls/hw-call-table.c',
  'calls/hw-managed-calls.c',
  'calls/hw-native-calls.c',
  'calls/hw-tracer.c',
  'calls/hw-wrap-jumps.c',
  'coreclr/hw-clr-alloc.c',
  'coreclr/hw-clr-async.c',
  'coreclr/hw-clr-barrier.c',
  'coreclr/hw-clr-calls.c',
  'coreclr/hw-clr-code.c',
  'coreclr/hw-clr-collections.c',
  'coreclr/hw-clr-events.c',
  'coreclr/hw-clr-fast-path.c',
  'coreclr/hw-clr-generations.c',
  'coreclr/hw-clr-heap.c',
  'coreclr/hw-clr-hooks-x86.c',
  'coreclr/hw-clr-il.c',
  'coreclr/hw-clr-image.c',
  'coreclr/hw-clr-inlining.c',
  'coreclr/hw-clr-layout-x86.c',
  'coreclr/hw-clr-lines.c',
  'coreclr/hw-clr-names.c',
  'coreclr/hw-clr-objects.c',
  'coreclr/hw-clr-pipe.c',
  'coreclr/hw-clr-locks.c',
  'coreclr/hw-clr-pool.c',
  'coreclr/hw-clr-precompiled.c',
  'coreclr/hw-clr-profiler.c',
  'coreclr/hw-clr-rewrite.c',
  'coreclr/hw-clr-startup.c',
  'coreclr/hw-clr-statics.c',
  'coreclr/hw-clr-threads.c',
  'coreclr/hw-clr-wall.c',
  'managed/hw-blocked.c',
  'managed/hw-events.c',
  'managed/hw-heap-service.c',
  'managed/hw-heap-writer.c',
  'managed/hw-interrupt.c',
  'managed/hw-managed.c',
  'managed/hw-numbers.c',
  'marks/hw-gtk-guard.c',
  'marks/hw-mark-rings.c',
  'marks/hw-wrap-collector.c',
  'mono/hw-mono-alloc.c',
  'mono/hw-mono-api.c',
  'mono/hw-mono-calls.c',
  'mono/hw-mono-code.c',
  'mono/hw-mono-events.c',
  'mono/hw-mono-heap.c',
  'mono/hw-mono-lines.c',
  'mono/hw-mono-names.c',
  'mono/hw-mono-ranges.c',
  'mono/hw-mono-roots.c',
  'mono/hw-mono-transitions.c',
  'mono/hw-mono.c',
) + v8_sources

# These undo what distributions set. The agent defines functions that _FORTIFY_SOURCE would rename,
# and some in assembly, which link-time optimisation cannot see. Exceptions would bring libgcc_s into
# every target, and packed relocations would keep one with glibc 2.35 from starting.
agent_c_args = ['-O2', '-Wp,-U_FORTIFY_SOURCE', '-fno-lto', '-fno-exceptions']
# The lazy binder is not safe in a signal handler.
agent_link_args = ['-Wl,-z,now', cc.get_supported_link_arguments('-Wl,-z,nopack-relative-relocs')]

# It runs inside programs that were built without sanitizers, so it never has one. It starts first
# so that other libraries' constructors are sampled.
agent_settings = {
  'include_directories': src_inc,
  'gnu_symbol_visibility': 'hidden',
  'c_args': agent_c_args + '-ftls-model=initial-exec',
  'link_args': agent_link_args + ['-Wl,-z,nodelete', '-Wl,-z,initfirst', '-Wl,-z,noseparate-code'],
  'override_options': ['b_sanitize=none', 'b_coverage=false', 'b_lto=false'],
  'install': true,
  'install_dir': pkglibdir,
}

# Every process that a script starts pays for each mapping and page that the agent touches. So the
# code that all of them run comes first, and large tables are kept apart from small variables.
agent = shared_library('hotwick-agent', 'core/hw-arch-x86-64.c', wire_sources, agent_sources,
  unwind_sources, code_analysis_sources,
  kwargs: agent_settings + {
    'c_args': agent_settings['c_args'] +
      cc.get_supported_arguments('-mcmodel=medium', '-mlarge-data-threshold=8192'),
  },
)

# The same with malloc() wrapped, which other modes should not pay for.
alloc_agent = shared_library('hotwick-agent-alloc',
  'alloc/hw-allocator.c',
  'alloc/hw-exports.c',
  'alloc/hw-mappings.c',
  'alloc/hw-wrap-arenas.c',
  'alloc/hw-wrap-frees.c',
  'alloc/hw-wrap-malloc.c',
  'alloc/hw-wrap-mmap.c',
  'alloc/hw-wrap-new.c',
  objects: agent.extract_all_objects(recursive: true),
  kwargs: agent_settings,
)

# A .NET process that is already running loads the second of these, which brings the first. Only the
# second is ever unloaded, since the first holds the signal handler.
attach_core = shared_library('hotwick-attach-core',
  'attach/hw-adopted.c',
  'attach/hw-holds.c',
  'attach/hw-unnamed-code.c',
  'core/hw-arch-x86-64.c',
  'managed/hw-blocked.c',
  sampler_sources, wire_sources, unwind_sources, code_analysis_sources,
  kwargs: agent_settings + {
    'gnu_symbol_visibility': 'default',
    'link_args': agent_link_args + ['-Wl,-z,nodelete', '-Wl,-Bsymbolic'],
  },
)
attach_agent = shared_library('hotwick-attach',
  'alloc/hw-alloc-tracker.c',
  'alloc/hw-live-blocks.c',
  'alloc/hw-word-map.c',
  'attach/hw-alloc-samples.c',
  'attach/hw-clr-attach.c',
  'attach/hw-polls.c',
  'coreclr/hw-clr-async.c',
  'coreclr/hw-clr-barrier.c',
  'coreclr/hw-clr-code.c',
  'coreclr/hw-clr-collections.c',
  'coreclr/hw-clr-events.c',
  'coreclr/hw-clr-generations.c',
  'coreclr/hw-clr-heap.c',
  'coreclr/hw-clr-image.c',
  'coreclr/hw-clr-names.c',
  'coreclr/hw-clr-objects.c',
  'coreclr/hw-clr-pipe.c',
  'coreclr/hw-clr-locks.c',
  'coreclr/hw-clr-pool.c',
  'coreclr/hw-clr-profiler.c',
  'coreclr/hw-clr-statics.c',
  'coreclr/hw-clr-threads.c',
  'coreclr/hw-clr-wall.c',
  'managed/hw-events.c',
  'managed/hw-heap-service.c',
  'managed/hw-heap-writer.c',
  'managed/hw-interrupt.c',
  'managed/hw-managed.c',
  'managed/hw-numbers.c',
  dependencies: cc.find_library('m'),
  link_with: attach_core,
  install_rpath: '$ORIGIN',
  kwargs: agent_settings + {'c_args': agent_c_args, 'link_args': agent_link_args},
)

i386_args = ['-m32', '-march=i686']
has_i386 = get_option('i386').require(
  not get_option('i386').disabled() and cc.links(
    '#include <dlfcn.h>\n#include <errno.h>\nint main (void) { return _dl_find_object (0, 0); }',
    args: i386_args + '-D_GNU_SOURCE', name: '32-bit x86 program'),
  error_message: 'The compiler cannot build 32-bit programs. Install gcc-multilib.',
).allowed()
i386_agents = []
if has_i386
  subdir('i686')
endif
