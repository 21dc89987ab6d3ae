//! Where a print stands among the others, and why.

messages! {
    place_exact(number, total) { en: "Print {number} of {total}, in every run.", zh: "每次运行都是 {total} 条输出中的第 {number} 条。" }
    place_fixed() { en: "Prints in every run.", zh: "每次运行都会输出。" }
    place_varies() { en: "Prints in every run, but its place varies.", zh: "每次运行都会输出，但位置不固定。" }
    place_maybe() { en: "Prints in some runs only.", zh: "只在部分运行中输出。" }
    place_repeats() {
        en: "It may print again and again; a number with `+` is the first of those prints.",
        zh: "它可能反复输出；带 `+` 的编号指其中的第一次。",
    }
    place_several(count) { en: "Prints {count} times.", zh: "共输出 {count} 次。" }
    place_up_to(count) { en: "Prints up to {count} times.", zh: "最多输出 {count} 次。" }
    queue_varies(queues) { en: "Its queue depends on the run: {queues}.", zh: "所在队列因运行而异：{queues}。" }
    within(function) { en: "Numbers count within one call of {function}.", zh: "编号在 {function} 的一次调用内计数。" }
    prints_text(text) { en: "It prints {text}.", zh: "输出 {text}。" }
    more_prints(count) { en: "… and {count} more", zh: "……另有 {count} 次" }
    how_it_runs(queue) { en: "**How it gets to run** ({queue})", zh: "**它是如何被执行的**（{queue}）" }
    how_first_runs(number, queue) { en: "**How {number} gets to run** ({queue})", zh: "**{number} 是如何被执行的**（{queue}）" }

    just_after(print) { en: "**Just after** {print}.", zh: "**紧跟在** {print}之后。" }
    always_after(prints) { en: "**Always after** {prints}.", zh: "**总是晚于** {prints}。" }
    always_before(prints) { en: "**Always before** {prints}.", zh: "**总是早于** {prints}。" }
    races_with(prints) { en: "**Races with** {prints}.", zh: "**先后不定**：{prints}。" }

    rule_same_job() {
        en: "Both are in one stretch of code, which nothing can interrupt.",
        zh: "两者在同一段连续执行的代码中，不会被打断。",
    }
    rule_sync_first() {
        en: "Synchronous code finishes before any queue is served.",
        zh: "同步代码执行完，才会处理队列。",
    }
    rule_caused() { en: "The code that printed it led to this job.", zh: "正是输出它的那段代码引出了这个任务。" }
    rule_ticks_first() { en: "Node empties the tick queue before it runs microtasks.", zh: "Node 先清空 nextTick 队列，再执行微任务。" }
    rule_microtasks_finish() {
        en: "Once microtasks are running, Node finishes them all before it returns to ticks.",
        zh: "微任务一旦开始执行，Node 会把它们全部执行完，再回到 nextTick 队列。",
    }
    rule_module_body() {
        en: "An ES module's body is itself a microtask, so microtasks finish before its ticks.",
        zh: "ES 模块的顶层代码本身就是微任务，所以微任务先于它的 nextTick 回调执行完。",
    }
    rule_queue_order() { en: "It joined the same queue earlier.", zh: "它更早进入同一队列。" }
    rule_drain_first(job) {
        en: "What a job leaves in the microtask queue runs before the loop takes {job}.",
        zh: "每个任务留下的微任务执行完，事件循环才会取出{job}。",
    }
    rule_ticks_drain_first(job) {
        en: "Ticks run before the loop takes {job}.",
        zh: "nextTick 回调执行完，事件循环才会取出{job}。",
    }
    rule_node10_batch() {
        en: "Node 10 runs a whole batch of timers or immediates before any tick or microtask.",
        zh: "Node 10 会先执行完一整批定时器或 immediate，再执行 nextTick 回调和微任务。",
    }
    rule_equal_delays() { en: "Timers of equal delay fire in the order they were set.", zh: "延迟相同的定时器按设置顺序触发。" }
    rule_earlier_deadline() { en: "Its timer comes up first.", zh: "它的定时器先轮到。" }
    rule_phases() {
        en: "Node's loop serves due timers, I/O, immediates and close callbacks, in that order, round and round.",
        zh: "Node 的事件循环依次处理到期的定时器、I/O、immediate 和关闭回调，周而复始。",
    }

    race_unawaited(call) { en: "Nothing awaits {call}.", zh: "没有代码等待 {call}。" }
    race_unseen_wait(calls) {
        en: "Unseen code decides how long to wait for {calls}.",
        zh: "{calls} 需要多久，由看不到的代码决定。",
    }
    race_unseen_callback() { en: "Unseen code decides when it calls back.", zh: "何时调用回调，由看不到的代码决定。" }
    race_timer_due() {
        en: "It depends on whether the timer is already due when Node's loop reaches its timers phase.",
        zh: "这取决于 Node 的事件循环进入 timers 阶段时，定时器是否已经到期。",
    }
    race_deadlines() {
        en: "The timers' deadlines are unknown, or too close to tell apart.",
        zh: "这些定时器的到期时间未知，或过于接近，无法区分先后。",
    }
    race_io() { en: "I/O takes an unknown time.", zh: "I/O 的耗时无法预知。" }
    race_task_sources() {
        en: "They come from different task sources, which a browser may serve in any order.",
        zh: "它们来自不同的任务源，浏览器可以按任意顺序处理。",
    }
    usual_messages() {
        en: "Chromium usually runs messages and 0 ms timers in call order, but nothing promises that.",
        zh: "Chromium 通常按调用顺序执行消息和 0 毫秒定时器，但这没有保证。",
    }
    usual_idle() {
        en: "Chromium usually runs a due timer before an idle callback, but nothing promises that.",
        zh: "Chromium 通常先执行到期的定时器，再执行空闲回调，但这没有保证。",
    }
    usual_network() {
        en: "Chromium usually runs a 0 ms timer before a network result, but nothing promises that.",
        zh: "Chromium 通常先执行 0 毫秒定时器，再处理网络结果，但这没有保证。",
    }
    usual_input() {
        en: "Chromium usually serves waiting user input before timers, but nothing promises that.",
        zh: "Chromium 通常先处理等待中的用户输入，再执行定时器，但这没有保证。",
    }
    usual_priorities() {
        en: "Chromium usually runs `user-blocking` tasks before a due timer and `background` tasks after it, but \
             nothing promises that.",
        zh: "Chromium 通常在到期的定时器之前执行 `user-blocking` 任务，在其之后执行 `background` 任务，但这没有保证。",
    }

    only_if(conditions) { en: "**Only if** {conditions}.", zh: "**仅当** {conditions}。" }
    is_truthy(code) { en: "{code} is truthy", zh: "{code} 为真" }
    is_falsy(code) { en: "{code} is falsy", zh: "{code} 为假" }
    is_nullish(code) { en: "{code} is null or undefined", zh: "{code} 为 null 或 undefined" }
    is_not_nullish(code) { en: "{code} is neither null nor undefined", zh: "{code} 不是 null 或 undefined" }
    is_undefined(code) { en: "{code} is undefined", zh: "{code} 为 undefined" }
    is_defined(code) { en: "{code} is not undefined", zh: "{code} 不是 undefined" }
    has_items(code) { en: "{code} has an item", zh: "{code} 有元素" }
    fails(code) { en: "{code} fails", zh: "{code} 失败" }
    succeeds(code) { en: "{code} succeeds", zh: "{code} 成功" }
    something_fails() { en: "something that it guards throws or rejects", zh: "它所保护的代码抛出错误或被拒绝" }

    assumes_quick_code() {
        en: "*Assumes that synchronous code is quick next to the gaps between timers.*",
        zh: "*假定同步代码的耗时远小于定时器之间的间隔。*",
    }
    assumes_unseen() {
        en: "*Assumes that unseen code does not print, and that its promises settle.*",
        zh: "*假定看不到的代码不会输出，且它的 Promise 终会敲定。*",
    }
    assumes_two_items() {
        en: "*Two items stand for many in a loop over unknown data.*",
        zh: "*遍历未知数据时，以两个元素代表任意多个。*",
    }

    differs(place, label) { en: "**{place}:** {label}", zh: "**{place}**：{label}" }
    in_node() { en: "In Node 11 and later", zh: "在 Node 11 及以上版本中" }
    in_node10() { en: "In Node 10", zh: "在 Node 10 中" }
    in_browser() { en: "In a browser", zh: "在浏览器中" }
    as_module() { en: "As an ES module", zh: "作为 ES 模块" }
    as_commonjs() { en: "As CommonJS", zh: "作为 CommonJS 模块" }
    as_classic_script() { en: "As a classic script", zh: "作为普通脚本" }
}
