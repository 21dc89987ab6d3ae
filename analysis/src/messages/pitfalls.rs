//! Findings and the titles of their fixes. These are plain text.

messages! {
    late_read_prints(name, output, reason) {
        en: "Every turn shares `{name}`, so this prints {output}: {reason}",
        zh: "每一轮循环共用同一个 `{name}`，因此输出 {output}：{reason}",
    }
    late_read(name, reason) {
        en: "Every turn shares `{name}`, so this reads a later turn's value: {reason}",
        zh: "每一轮循环共用同一个 `{name}`，因此这里读到的是之后某一轮的值：{reason}",
    }
    runs_after_loop() { en: "the callback runs after the loop has ended", zh: "回调在循环结束之后才运行" }
    runs_after_turn() { en: "the callback runs after the loop has moved on", zh: "回调运行时循环已进入之后的轮次" }
    loop_changes(name) { en: "this loop changes `{name}`", zh: "此循环会修改 `{name}`" }
    made_in_turn() { en: "this callback outlives its turn", zh: "此回调在本轮结束之后才运行" }
    use_let() { en: "Use let", zh: "改用 let" }
    capture_each_turn(name) { en: "Capture `{name}` in each turn", zh: "在每一轮中保存 `{name}` 的值" }
    pass_to_timer(name) { en: "Pass `{name}` as the timer's argument", zh: "把 `{name}` 作为定时器的参数传入" }
    fix_prints(title, output) { en: "{title}: prints {output}", zh: "{title}：输出 {output}" }

    for_each_drops(consequence) {
        en: "`forEach` drops the promises that its callback returns: {consequence}",
        zh: "`forEach` 会丢弃回调返回的 Promise：{consequence}",
    }
    line_runs_early(line) { en: "{line} runs before they settle", zh: "{line}在它们敲定之前就会运行" }
    function_ends_early() {
        en: "the promise of the function around it settles before they do",
        zh: "外层函数的 Promise 会先于它们敲定",
    }
    runs_too_early() { en: "this runs before the callbacks have finished", zh: "这里在回调完成之前就会运行" }
    use_for_of() { en: "Use for…of (sequential)", zh: "改用 for…of（依次执行）" }
    use_promise_all() { en: "Use await Promise.all (concurrent)", zh: "改用 await Promise.all（并发执行）" }

    promise_as_condition(code) {
        en: "`{code}` is a promise, which is always truthy: its result is never tested",
        zh: "`{code}` 是 Promise，总是真值：它的结果从未被判断",
    }
    promise_as_operand(code) {
        en: "`{code}` is a promise: the operation uses the promise itself, not its result",
        zh: "`{code}` 是 Promise：参与运算的是 Promise 本身，而不是它的结果",
    }
    promise_as_object(code) {
        en: "`{code}` is a promise: the property is read from the promise, not from its result",
        zh: "`{code}` 是 Promise：属性读自 Promise 本身，而不是它的结果",
    }
    promise_as_verdict() {
        en: "This callback returns a promise, which is always truthy: every item passes the test",
        zh: "此回调返回 Promise，总是真值：每个元素都会通过判断",
    }
    promise_made_here() { en: "this call returns the promise", zh: "此调用返回该 Promise" }
    add_await() { en: "Add await", zh: "添加 await" }

    an_error() { en: "An error", zh: "错误" }
    throw_passes_try(error, line) {
        en: "{error} passes the `try` on {line}: the callback runs after that block has ended",
        zh: "{error} 不会被{line}的 `try` 捕获：回调在该代码块结束之后才运行",
    }
    throw_passes_executor(error, line) {
        en: "{error} does not reject the promise made on {line}: the callback runs after its executor has returned",
        zh: "{error} 不会使{line}创建的 Promise 被拒绝：回调在执行器返回之后才运行",
    }
    return_passes_try(error, line) {
        en: "{error} passes the `try` on {line}: the promise is returned without `await`",
        zh: "{error} 不会被{line}的 `try` 捕获：返回该 Promise 时没有 `await`",
    }
    rejection_passes_try(error, line) {
        en: "{error} passes the `try` on {line}: nothing awaits this promise",
        zh: "{error} 不会被{line}的 `try` 捕获：没有任何代码等待该 Promise",
    }
    async_executor_loses(error) {
        en: "{error} in this async executor does not reject the new promise: it rejects the executor's own, which nothing holds",
        zh: "异步执行器中的 {error} 不会使新建的 Promise 被拒绝：被拒绝的是执行器自己的 Promise，而它无人持有",
    }
    seems_to_cover() { en: "this seems to cover the error", zh: "这里看似能处理该错误" }
    reject_instead() { en: "Reject the promise instead", zh: "改为拒绝该 Promise" }

    unhandled_in_node(error) {
        en: "Nothing handles this rejection, so the process ends: {error}",
        zh: "没有任何代码处理此拒绝，进程因此退出：{error}",
    }
    unhandled(error) { en: "Nothing handles this rejection: {error}", zh: "没有任何代码处理此拒绝：{error}" }
    throws_uncaught(error) { en: "This throws, and nothing catches it: {error}", zh: "这里会抛出错误，且无人捕获：{error}" }

    waits_for_ever() {
        en: "This waits for ever: nothing that can still run holds the promise's `resolve` or `reject`",
        zh: "这里会永远等待：仍可能运行的代码都没有该 Promise 的 `resolve` 或 `reject`",
    }

    called_now(call, scheduler) {
        en: "`{call}` runs at once: `{scheduler}` is given its result, which is not a function",
        zh: "`{call}` 会立即运行：传给 `{scheduler}` 的是它的返回值，而那不是函数",
    }
    wrap_in_function() { en: "Wrap the call in a function", zh: "把该调用包进函数" }

    ticks_starve() {
        en: "Each tick queues another, for ever: promises, timers and I/O never get a turn",
        zh: "每个 nextTick 回调都会再排入一个，永不停止：Promise、定时器和 I/O 永远得不到执行",
    }
    microtasks_starve() {
        en: "Each microtask queues another, for ever: timers, I/O and rendering never get a turn",
        zh: "每个微任务都会再排入一个，永不停止：定时器、I/O 和渲染永远得不到执行",
    }

    delay_overflows(delay, actual) {
        en: "A delay of {delay} ms exceeds the limit of 2147483647 ms (24.8 days): the timer fires after {actual} ms",
        zh: "{delay} 毫秒的延迟超过了 2147483647 毫秒（24.8 天）的上限：定时器会在 {actual} 毫秒后触发",
    }

    prints_race(line) {
        en: "This may print before or after {line}: the host's timing decides",
        zh: "这里可能在{line}之前或之后输出：取决于宿主的时序",
    }
    other_racer() { en: "it races with this", zh: "与这里存在竞争" }
}
