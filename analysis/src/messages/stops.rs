//! Why a simulation stopped, or a program ended.

use crate::trace::StopReason;
use crate::{Locale, Queue};

impl Locale {
    /// A clause without a full stop.
    pub(crate) fn stop_reason(self, reason: &StopReason) -> String {
        match reason {
            StopReason::Steps => self.out_of_steps(),
            StopReason::Memory => self.out_of_memory(),
            StopReason::Forks => self.out_of_forks(),
            StopReason::CallDepth => self.calls_too_deep(),
            StopReason::Prints => self.too_many_prints(),
            StopReason::Starved(Queue::NextTick) => self.starved_by_ticks(),
            StopReason::Starved(_) => self.starved_by_microtasks(),
            StopReason::Unsupported(feature) => self.not_modelled(feature),
        }
    }
}

messages! {
    out_of_steps() { en: "the code runs longer than the step budget allows", zh: "代码的运行步数超出了预算" }
    out_of_memory() { en: "the code uses more memory than the budget allows", zh: "代码占用的内存超出了预算" }
    out_of_forks() {
        en: "there are more possible runs than the budget allows",
        zh: "可能的运行方式太多，超出了预算",
    }
    calls_too_deep() { en: "calls nest deeper than the budget allows", zh: "调用嵌套的深度超出了预算" }
    too_many_prints() { en: "there are too many prints to number", zh: "输出太多，无法逐一编号" }
    starved_by_ticks() {
        en: "ticks keep queuing more ticks, so the event loop never moves on",
        zh: "nextTick 回调不断加入新的回调，事件循环无法继续",
    }
    starved_by_microtasks() {
        en: "microtasks keep queuing more microtasks, so the event loop never moves on",
        zh: "微任务不断加入新的微任务，事件循环无法继续",
    }
    recording_cut(steps) { en: "only the first {steps} steps are shown", zh: "仅显示前 {steps} 步" }
    not_modelled(feature) { en: "{feature} is not modelled", zh: "尚未模拟 {feature}" }
    uncaught(error) { en: "Uncaught {error}", zh: "未捕获的 {error}" }
    uncaught_unknown() { en: "Uncaught error", zh: "未捕获的错误" }

    undecided(reason) {
        en: "Not decided. The simulation stopped early: {reason}.",
        zh: "无法确定。模拟提前停止：{reason}。",
    }
    not_simulated() {
        en: "Not decided. No simulated run reaches this call, but not every function was simulated.",
        zh: "无法确定。已模拟的运行都没有到达这个调用，但并非所有函数都已模拟。",
    }
    may_print_more(reason) {
        en: "It may print again after the point where the simulation stopped: {reason}.",
        zh: "模拟停止之后它可能还会输出。停止的原因：{reason}。",
    }
    never_reached() {
        en: "No run reaches this call. Look for a promise that never settles, a timer that is cleared, an error thrown \
             first, or a condition that cannot hold.",
        zh: "任何一次运行都不会到达这个调用。请检查是否有永不敲定的 Promise、已被清除的定时器、\
             先行抛出的错误，或不可能成立的条件。",
    }
    never_after_crash(error) {
        en: "No run reaches this call. The process dies, and all queued work is lost: {error}.",
        zh: "任何一次运行都不会到达这个调用。进程崩溃，排队中的任务全部丢失：{error}。",
    }
    never_after_exit() {
        en: "No run reaches this call. `process.exit()` ends the process, and all queued work is lost.",
        zh: "任何一次运行都不会到达这个调用。`process.exit()` 结束了进程，排队中的任务全部丢失。",
    }
}
