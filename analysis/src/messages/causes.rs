//! The steps that lead to a job, and what a scheduling call does.

messages! {
    earlier_steps() { en: "… earlier steps", zh: "……更早的步骤" }
    queued(call, job) { en: "{call} queued {job}", zh: "{call} 安排了{job}" }
    set_timer(call, delay) { en: "{call} set a timer for {delay} ms", zh: "{call} 设置了 {delay} 毫秒的定时器" }
    set_interval(call, delay) {
        en: "{call} set a timer for every {delay} ms",
        zh: "{call} 设置了每 {delay} 毫秒一次的定时器",
    }
    host_queued(job) { en: "the host queued {job}", zh: "宿主环境安排了{job}" }
    reacted_at_once(call) {
        en: "{call} queued its callback at once, as the promise had settled",
        zh: "Promise 已经敲定，{call} 立即把回调加入队列",
    }
    reacted(call) { en: "that queued the callback of {call}", zh: "于是 {call} 的回调进入队列" }
    passed_through(call) { en: "that reached {call}", zh: "结果传到 {call}" }
    awaited_ready(call) {
        en: "{call} had its value, and queued the rest of the function",
        zh: "{call} 的值已就绪，函数的剩余部分进入队列",
    }
    resumed(call) { en: "that resumed the {call}", zh: "于是 {call} 恢复执行" }
    settled_by_call(call) { en: "{call} settled a promise", zh: "{call} 敲定了一个 Promise" }
    adopted() {
        en: "a promise was resolved with another, and took an extra microtask to follow it",
        zh: "一个 Promise 以另一个 Promise 为结果，跟随它多用了一个微任务",
    }
    passed_on() {
        en: "a microtask passed the outcome on to the promise that followed it",
        zh: "一个微任务把结果传给了跟随它的 Promise",
    }
    unseen_settled(call) {
        en: "the promise from {call} settled, when unseen code chose",
        zh: "{call} 的 Promise 敲定，时机由看不到的代码决定",
    }
    returned_settled() {
        en: "the promise returned from there settled, when unseen code chose",
        zh: "从那里返回的 Promise 敲定，时机由看不到的代码决定",
    }
    unseen_called(call) {
        en: "{call} called back, when unseen code chose",
        zh: "{call} 调用了回调，时机由看不到的代码决定",
    }

    feeds(call, queue) { en: "{call} feeds the **{queue}** queue.", zh: "{call} 使用 **{queue}** 队列。" }
    waits_for_unseen(call) {
        en: "It waits for {call}, which is unseen code: that may take one microtask or any number of tasks.",
        zh: "它等待 {call}，而那是看不到的代码：可能只需一个微任务，也可能经过任意多个任务。",
    }
    hands_to_unseen(call) {
        en: "{call} is unseen code, which decides when the callback runs.",
        zh: "{call} 是看不到的代码，回调何时执行由它决定。",
    }
    adoption_costs() {
        en: "A promise is resolved with another here. Following a native promise costs two extra microtask turns.",
        zh: "这里有一个 Promise 以另一个 Promise 为结果。跟随原生 Promise 要多用两轮微任务。",
    }
    due_after(delay) { en: "Its callback is due after {delay} ms.", zh: "回调在 {delay} 毫秒后到期。" }
    due_every(delay) { en: "Its callback is due every {delay} ms.", zh: "回调每 {delay} 毫秒到期一次。" }
    one_turn() { en: "1 microtask turn", zh: "1 轮微任务" }
    turns(count) { en: "{count} microtask turns", zh: "{count} 轮微任务" }
    turns_between(least, most) { en: "{least} to {most} microtask turns", zh: "{least} 至 {most} 轮微任务" }
    costs(turns) { en: "What waits on it runs {turns} later.", zh: "等待它的代码在 {turns}之后执行。" }
    costs_after(turns, job) {
        en: "What waits on it runs {turns} after {job}.",
        zh: "等待它的代码在{job}之后再过 {turns}执行。",
    }
    job_of(job, call) { en: "{job} from {call}", zh: " {call} 安排的{job}" }
    then_prints(prints) { en: "Then it prints {prints}.", zh: "随后输出 {prints}。" }
}
