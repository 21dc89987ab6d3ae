//! What each queue is and when it is served.

use crate::{Host, Locale, ModuleKind, Queue};

impl Locale {
    pub(crate) fn lesson(self, queue: Queue, host: Host, module_kind: ModuleKind) -> String {
        match (queue, host) {
            (Queue::Sync, _) => self.about_sync(),
            (Queue::Microtask, Host::Browser) => self.about_browser_microtasks(),
            (Queue::Microtask, Host::Node) => self.about_node_microtasks(),
            (Queue::Microtask, Host::Node10) => self.about_node10_microtasks(),
            (Queue::NextTick, _) if module_kind == ModuleKind::Module => self.about_module_ticks(),
            (Queue::NextTick, _) => self.about_ticks(),
            (Queue::Timer, Host::Browser) => self.about_browser_timers(),
            (Queue::Timer, _) => self.about_node_timers(),
            (Queue::Immediate, _) => self.about_immediates(),
            (Queue::Io, Host::Browser) => self.about_browser_io(),
            (Queue::Io, _) => self.about_node_io(),
            (Queue::Close, _) => self.about_close(),
            (Queue::Message, Host::Browser) => self.about_browser_messages(),
            (Queue::Message, _) => self.about_node_messages(),
            (Queue::Frame, _) => self.about_frames(),
            (Queue::Idle, _) => self.about_idle(),
            (Queue::Event, Host::Browser) => self.about_browser_events(),
            (Queue::Event, _) => self.about_node_events(),
            (Queue::Task, Host::Browser) => self.about_browser_tasks(),
            (Queue::Task, _) => self.about_node_tasks(),
            (Queue::Exit, _) => self.about_exit(),
        }
    }

    /// One job of the queue, as a noun phrase.
    pub(crate) fn job(self, queue: Queue) -> String {
        match queue {
            Queue::Sync | Queue::Task => self.a_task(),
            Queue::Microtask => self.a_microtask(),
            Queue::NextTick => self.a_tick(),
            Queue::Timer => self.a_timer(),
            Queue::Immediate => self.an_immediate(),
            Queue::Io => self.an_io_callback(),
            Queue::Close => self.a_close_callback(),
            Queue::Message => self.a_message(),
            Queue::Frame => self.a_frame_callback(),
            Queue::Idle => self.an_idle_callback(),
            Queue::Event => self.a_listener(),
            Queue::Exit => self.an_exit_listener(),
        }
    }
}

messages! {
    a_task() { en: "a task", zh: "一个任务" }
    a_microtask() { en: "a microtask", zh: "一个微任务" }
    a_tick() { en: "a tick", zh: "一个 nextTick 回调" }
    a_timer() { en: "a timer", zh: "一个定时器" }
    an_immediate() { en: "an immediate", zh: "一个 immediate 回调" }
    an_io_callback() { en: "an I/O callback", zh: "一个 I/O 回调" }
    a_close_callback() { en: "a close callback", zh: "一个关闭回调" }
    a_message() { en: "a message task", zh: "一个消息任务" }
    a_frame_callback() { en: "a frame callback", zh: "一个动画帧回调" }
    an_idle_callback() { en: "an idle callback", zh: "一个空闲回调" }
    a_listener() { en: "an event listener", zh: "一个事件监听器" }
    an_exit_listener() { en: "an exit listener", zh: "一个退出监听器" }

    about_sync() {
        en: "**Synchronous code** runs to its end before any queue is served. That includes a `new Promise` executor, \
             and an async function up to its first `await`.",
        zh: "**同步代码**全部执行完，才会处理任何队列。`new Promise` 的执行器，以及 async 函数中第一个 `await` \
             之前的部分，都是同步代码。",
    }
    about_browser_microtasks() {
        en: "**Microtasks** (promise callbacks, the code after `await`, `queueMicrotask`, mutation observers) run \
             first in, first out, whenever the call stack empties. Those added meanwhile run too, before the next task \
             or paint.",
        zh: "**微任务**（Promise 回调、`await` 之后的代码、`queueMicrotask`、MutationObserver）在调用栈清空时\
             按先进先出执行。期间新加入的微任务也会执行完，然后才轮到下一个任务或渲染。",
    }
    about_node_microtasks() {
        en: "**Microtasks** (promise callbacks, the code after `await`, `queueMicrotask`) run first in, first out, \
             after each callback and its ticks. Those added meanwhile run too, before the event loop moves on.",
        zh: "**微任务**（Promise 回调、`await` 之后的代码、`queueMicrotask`）在每个回调及其 nextTick 回调之后\
             按先进先出执行。期间新加入的微任务也会执行完，事件循环才会继续。",
    }
    about_node10_microtasks() {
        en: "**Microtasks** (promise callbacks, the code after `await`) run first in, first out, after ticks. Node 10 \
             does not run them between immediates or between timers of one delay, and awaiting a promise takes three \
             turns.",
        zh: "**微任务**（Promise 回调、`await` 之后的代码）在 nextTick 回调之后按先进先出执行。Node 10 不会在 \
             immediate 之间或延迟相同的定时器之间执行微任务，而且 `await` 一个 Promise 需要三轮。",
    }
    about_ticks() {
        en: "**Ticks** (`process.nextTick`) run as soon as the current callback ends, ahead of microtasks. A tick \
             queued by a microtask waits until the microtask queue is empty.",
        zh: "**nextTick 回调**在当前回调结束后立即执行，先于微任务。在微任务中加入的 nextTick 回调，\
             要等微任务队列清空后才执行。",
    }
    about_module_ticks() {
        en: "**Ticks** (`process.nextTick`) run as soon as the current callback ends, ahead of microtasks. But an ES \
             module's body runs as a microtask, so the ticks that it queues wait until the microtask queue is empty.",
        zh: "**nextTick 回调**在当前回调结束后立即执行，先于微任务。但 ES 模块的顶层代码本身作为微任务运行，\
             所以它加入的 nextTick 回调要等微任务队列清空后才执行。",
    }
    about_browser_timers() {
        en: "**Timers** run as tasks, no sooner than their delay. One always follows those set earlier with an equal \
             or smaller delay. Deeply nested timers wait at least 4 ms.",
        zh: "**定时器**作为任务执行，不会早于设定的延迟。先设置且延迟不更长的定时器总是先执行。\
             嵌套较深的定时器至少等待 4 毫秒。",
    }
    about_node_timers() {
        en: "**Timers** run in the timers phase of Node's loop, once due; equal delays keep their order. A delay below \
             1 ms or above 2³¹−1 ms becomes 1 ms.",
        zh: "**定时器**到期后在 Node 事件循环的 timers 阶段执行，延迟相同的按创建顺序执行。\
             小于 1 毫秒或大于 2³¹−1 毫秒的延迟按 1 毫秒处理。",
    }
    about_immediates() {
        en: "**Immediates** (`setImmediate`) run in order in the check phase, just after Node polls for I/O. One \
             queued during that phase waits for the next turn of the loop.",
        zh: "**immediate 回调**（`setImmediate`）在 Node 轮询 I/O 之后的 check 阶段按顺序执行。\
             在该阶段中新加入的，要等到下一轮循环。",
    }
    about_browser_io() {
        en: "**Network results** arrive as tasks, whenever the response does. A `fetch` and the reading of its body \
             need a task each.",
        zh: "**网络结果**在响应到达时作为任务执行。`fetch` 本身和读取响应体各需要一个任务。",
    }
    about_node_io() {
        en: "**I/O callbacks** run in the poll phase, whenever the operation has finished. An immediate set in one \
             runs before a timer set in it.",
        zh: "**I/O 回调**在操作完成后的 poll 阶段执行。在其中设置的 immediate 先于在其中设置的定时器执行。",
    }
    about_close() {
        en: "**Close callbacks**, such as a message port's `close` event, run in the close phase, after immediates.",
        zh: "**关闭回调**（例如消息端口的 `close` 事件）在 immediate 之后的 close 阶段执行。",
    }
    about_browser_messages() {
        en: "**Messages** are one task each, in order for each port or window. A port delivers nothing until `start()` \
             is called or `onmessage` is set.",
        zh: "每条**消息**是一个任务，同一端口或窗口的消息按顺序送达。调用 `start()` 或设置 `onmessage` 之前，\
             端口不会派发消息。",
    }
    about_node_messages() {
        en: "**Messages** are delivered in the poll phase, before immediates. Each port delivers all that it holds, \
             with ticks and microtasks between messages.",
        zh: "**消息**在 poll 阶段送达，先于 immediate。每个端口一次派发完它的全部消息，\
             消息之间会执行 nextTick 回调和微任务。",
    }
    about_frames() {
        en: "**Frame callbacks** run in request order just before the browser paints, with microtasks but no tasks \
             between them. One requested during a frame waits for the next.",
        zh: "**动画帧回调**在浏览器绘制之前按请求顺序执行，其间只穿插微任务，不穿插任务。\
             在一帧之中请求的回调要等到下一帧。",
    }
    about_idle() {
        en: "**Idle callbacks** run in request order when the browser has time to spare. Other tasks may come between \
             them.",
        zh: "**空闲回调**在浏览器空闲时按请求顺序执行，其间可能穿插其他任务。",
    }
    about_browser_events() {
        en: "**Events** from the user or the browser run as tasks, with microtasks after each listener. `click()` and \
             `dispatchEvent()` call every listener at once instead, with no microtasks between.",
        zh: "来自用户或浏览器的**事件**作为任务执行，每个监听器之后都会执行微任务。而 `click()` 和 \
             `dispatchEvent()` 会同步调用所有监听器，其间不执行微任务。",
    }
    about_node_events() {
        en: "**Listeners** run when their event is emitted: one after another, in the order they were added, with no \
             microtasks between.",
        zh: "**监听器**在事件触发时按添加顺序依次同步执行，其间不执行微任务。",
    }
    about_browser_tasks() {
        en: "**Tasks** run one at a time, each followed by all microtasks. Each source of tasks keeps its own order, \
             but the browser chooses which source goes next.",
        zh: "**任务**逐个执行，每个任务之后清空微任务。同一任务源内部保持顺序，但先处理哪个任务源由浏览器决定。",
    }
    about_node_tasks() {
        en: "**Tasks** run in a later turn of the event loop, each followed by all ticks and microtasks.",
        zh: "**任务**在事件循环之后的某一轮执行，每个任务之后清空 nextTick 回调和微任务。",
    }
    about_exit() {
        en: "**`beforeExit`** fires when the loop has nothing left, and may give it more work. **`exit`** listeners \
             run last: the timers and ticks that they queue never run.",
        zh: "事件循环无事可做时触发 **`beforeExit`**，它可以再安排新的工作。**`exit`** 监听器最后执行：\
             其中加入的定时器和 nextTick 回调不会再运行。",
    }
}
