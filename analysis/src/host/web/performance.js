return { performance: $partial({ now: () => $performanceNow() }, "performance") };
