// `perf_hooks`. Node 10 has `performance` only here.

const clock = $nodeVersion === 10 ? $partial({ now: () => $performanceNow() }, "perf_hooks") : performance;

return { perf_hooks: $partial({ performance: clock }, "perf_hooks") };
