//! The browser's task sources, its DOM, and the interfaces that Node shares.

use looplens_analysis::{FileKind, Options};

use crate::{check, check_with};

#[test]
fn a_users_click_drains_microtasks_between_listeners() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<div class="outer"><div class="inner"></div></div>
<script>
const outer = document.querySelector(".outer");
new MutationObserver(() => console.log("mutate")).observe(outer, { attributes: true }); //~ react #3,6 microtask
function react() {
  console.log("click");                                                                 //~ react #1,4 sync, event
  setTimeout(() => console.log("timer"));                                               //~ react #7,8 timer 0ms
  Promise.resolve().then(() => console.log("promise"));                                 //~ react #2,5 microtask
  outer.dataset.seen = "yes";
}
document.querySelector(".inner").addEventListener("click", react);
outer.addEventListener("click", react);
</script>
"#,
    );
}

#[test]
fn a_scripts_click_drains_nothing() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<div class="outer"><div class="inner"></div></div>
<script>
const [outer, inner] = document.querySelectorAll("div");
function react() {
  console.log("click");                                 //~ #1,2 sync
  Promise.resolve().then(() => console.log("promise")); //~ #4,5 microtask
}
inner.addEventListener("click", react);
outer.addEventListener("click", react);
inner.click();
console.log("end");                                     //~ #3 sync
</script>
"#,
    );
}

#[test]
fn an_unseen_pages_elements_may_hold_each_other() {
    check(
        r#"
const inner = document.querySelector(".inner");
document.querySelector(".outer").onclick = () => console.log("outer"); //~ #2? sync
inner.onclick = () => console.log("inner");                            //~ #1 sync
inner.click();
"#,
    );
}

#[test]
fn a_script_finds_only_what_has_been_parsed() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<script>console.log(document.getElementById("a"));         //~ #1 sync → null
</script><p id="a"></p>
<script>console.log(document.getElementById("a").tagName); //~ #2 sync → P
</script>
"#,
    );
}

#[test]
fn attributes_name_handlers() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<button onclick="save()"></button>
<script>
async function save() {
  console.log("saving"); //~ save #1 sync
  await fetch("/save");
  console.log("saved");  //~ save #2 after fetch
}
</script>
"#,
    );
}

#[test]
fn listeners_on_unknown_elements_get_timelines() {
    check(
        r#"
document.querySelectorAll(".tab").forEach((tab) => tab.addEventListener("click", () => {
  queueMicrotask(() => console.log("b")); //~ click on tab #2 microtask
  console.log("a");                       //~ click on tab #1 sync
}));
console.log("ready");                     //~ #1 sync
"#,
    );
}

#[test]
fn a_removed_node_stays_observed_until_delivery() {
    check(
        r#"
const box = document.createElement("div");
const child = box.appendChild(document.createElement("p"));
const observer = new MutationObserver((records) => console.log(records.length)); //~ #1 microtask → 2
observer.observe(box, { childList: true, attributes: true, subtree: true });
child.remove();
child.title = "heard";
setTimeout(() => (child.title = "not heard"));
"#,
    );
}

#[test]
fn an_unmodelled_call_may_wake_an_observer() {
    check(
        r#"
const box = document.createElement("div");
new MutationObserver(() => console.log("changed")).observe(box, { childList: true });
console.log("start"); //~ #1 sync
box.insertAdjacentHTML("beforeend", "<p></p>");
"#,
    );
}

#[test]
fn frames_run_in_order_and_can_be_cancelled() {
    check(
        r#"
requestAnimationFrame(() => {
  cancelAnimationFrame(last);
  requestAnimationFrame(() => console.log("next"));                 //~ #3 frame
  queueMicrotask(() => console.log("between"));                     //~ #1 microtask
});
requestAnimationFrame(() => console.log("same frame"));             //~ #2 frame
const last = requestAnimationFrame(() => console.log("cancelled")); //~ never
setTimeout(() => console.log("later"), 500);                        //~ #4 timer 500ms
"#,
    );
}

#[test]
fn task_sources_race() {
    check(
        r#"
addEventListener("message", () => console.log("message")); //~ #1~2 message
postMessage(0);
requestIdleCallback(() => console.log("idle"));            //~ #1~2 idle
"#,
    );
}

#[test]
fn a_port_waits_to_be_started() {
    check(
        r#"
// looplens: browser
const { port1, port2 } = new MessageChannel();
port1.addEventListener("message", (event) => console.log(event.data)); //~ #2 message → held
port2.postMessage("held");
setTimeout(() => {
  port1.start();
  console.log("started");                                              //~ #1 timer 100ms
}, 100);
"#,
    );
}

#[test]
fn urgent_tasks_go_first() {
    check(
        r#"
// looplens: browser
scheduler.postTask(() => console.log("c"), { priority: "background" });    //~ #3 task
scheduler.postTask(() => console.log("b"));                                //~ #2 task
scheduler.postTask(() => console.log("a"), { priority: "user-blocking" }); //~ #1 task
"#,
    );
}

#[test]
fn the_page_loads_in_stages() {
    check(
        r#"
window.onload = () => console.log(document.readyState);                                //~ #3 event → complete
document.addEventListener("DOMContentLoaded", () => console.log(document.readyState)); //~ #2 event → interactive
console.log(document.readyState);                                                      //~ #1 sync → loading
"#,
    );
}

#[test]
fn a_rejection_handled_by_a_listener_is_not_announced() {
    check(
        r#"
window.onunhandledrejection = (event) => {
  console.log(event.reason);                 //~ #1 event → first
  second.catch(() => console.log("caught")); //~ #2 microtask
};
Promise.reject("first");
const second = Promise.reject("second");
"#,
    );
}

#[test]
fn a_request_may_fail_where_something_listens() {
    check(
        r#"
const request = new XMLHttpRequest();
request.onload = () => console.log("load");       //~ #2? io
request.onerror = () => console.log("error");     //~ #2? io
request.onloadstart = () => console.log("start"); //~ #1 sync
request.open("GET", "/data");
request.send();
"#,
    );
}

#[test]
fn fetches_race_and_aborting_rejects_at_once() {
    check(
        r#"
// looplens: browser
const controller = new AbortController();
fetch("/a").then(() => console.log("a"));                                             //~ #2~3 after fetch
fetch("/b").then(() => console.log("b"));                                             //~ #2~3 after fetch
fetch("/c", { signal: controller.signal }).catch((error) => console.log(error.name)); //~ #1 microtask → AbortError
controller.abort();
"#,
    );
}

#[test]
fn a_timeout_signal_does_not_keep_node_running() {
    check(
        r#"
AbortSignal.timeout(500).onabort = () => console.log("aborted"); //~ never
console.log("end");                                              //~ #1 sync
"#,
    );
}

#[test]
fn a_list_of_nodes_is_not_an_array() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<p></p><p></p>
<script>
const list = document.querySelectorAll("p");
console.log(Array.isArray(list), typeof list.map, typeof document.body.children.forEach); //~ #1 sync → false undefined undefined
list.forEach((node, index) => console.log(index, [...list].length)); //~ #2,3 sync → 0 2, 1 2
</script>
"#,
    );
}

#[test]
fn an_id_is_a_global() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<button id="save"></button>
<script>
save.onclick = () => console.log(window.save.tagName); //~ #1 sync → BUTTON
save.click();
</script>
"#,
    );
}

#[test]
fn a_click_activates_a_label_or_a_form() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<form><label><b></b><input type="checkbox"></label><button></button></form>
<script>
document.querySelector("input").onchange = (event) => console.log(event.target.checked); //~ #1 sync → true
document.querySelector("form").onsubmit = () => console.log("submit"); //~ #2 sync
document.querySelector("b").click();
document.querySelector("button").click();
</script>
"#,
    );
}

#[test]
fn a_click_on_an_unknown_node_may_reach_a_listener() {
    check(
        r#"
document.body.addEventListener("click", () => console.log("heard"));
document.querySelectorAll("li")[0].click();
console.log("end"); //~ #1~2 sync
"#,
    );
}

#[test]
fn the_parser_may_wake_an_observer_of_the_body() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<body><script>
new MutationObserver(() => console.log("parsed")).observe(document.body, { childList: true });
</script><p></p><script>
console.log("later script"); //~ #1~2 sync
</script>
"#,
    );
}

#[test]
fn the_window_has_more_than_is_modelled() {
    check(
        r#"
console.log(window.pageYOffset); //~ #1 sync
console.log(name); //~ #2 sync
var name = "page";
localStorage.user = { id: 1 };
console.log(typeof localStorage.user); //~ #3 sync
"#,
    );
}

#[test]
fn an_id_kept_as_text_may_clear_its_timer() {
    check(
        r#"
document.body.dataset.timer = setTimeout(() => console.log("fired")); //~ #1? timer 0ms
clearTimeout(document.body.dataset.timer);
"#,
    );
}

#[test]
fn a_closed_port_drops_its_messages() {
    check(
        r#"
// looplens: browser
const { port1, port2 } = new MessageChannel();
port1.onmessage = (event) => {
  console.log(event.data); //~ #1 message → 1
  port1.close();
};
port2.postMessage(1);
port2.postMessage(2);
"#,
    );
}

#[test]
fn the_window_converts_or_ignores_some_variables() {
    check(
        r#"
var name = 5, status = false, top = 1;
console.log(name + 1, !!status); //~ #1 sync → 51 true
window.name = [1, 2];
console.log(name.length);        //~ #2 sync → 3
window.top = 1;
console.log(top === 1);          //~ #3 sync
document.title = 7;
console.log(document.title + 1); //~ #4 sync → 71
"#,
    );
}

#[test]
fn the_older_ways_to_make_and_stop_an_event_work() {
    check(
        r#"
const [outer, inner] = [document.createElement("div"), document.createElement("p")];
outer.append(inner);
outer.addEventListener("click", () => console.log("outer"));
function stop() {
  window.event.cancelBubble = true;
  window.event.returnValue = false;
}
inner.setAttribute("onclick", "stop()");
const made = document.createEvent("Event");
made.initEvent("click", true, true);
console.log(inner.dispatchEvent(made), made.detail, inner.name); //~ #1 sync → false undefined undefined
"#,
    );
}

#[test]
fn a_dispatched_mouse_click_works_a_control() {
    check(
        r#"
const box = document.createElement("input");
box.type = "checkbox";
box.dispatchEvent(new MouseEvent("click"));
console.log(box.checked); //~ #1 sync → true
"#,
    );
}

#[test]
fn a_click_on_an_unknown_node_may_reach_a_detached_listener() {
    check(
        r#"
const list = document.createElement("div");
list.innerHTML = "<button>Save</button>";
list.addEventListener("click", () => console.log("click"));
list.firstChild.click();
console.log("end"); //~ #1~2 sync
"#,
    );
}

#[test]
fn the_id_of_a_timer_differs_from_the_usual_placeholders() {
    check(
        r#"
const id = window.setTimeout(() => console.log("fired")); //~ never
if (id !== -1 && id > 0) clearTimeout(id);
console.log(`${this}`);                                   //~ #1 sync → [object Window]
"#,
    );
}

#[test]
fn a_stored_item_is_known_only_to_the_script_that_stored_it() {
    check(
        r#"
window.localStorage.setItem("count", 1);
console.log(localStorage.getItem("count") + 1);                  //~ #1 sync → 11
setTimeout(() => console.log(localStorage.getItem("count")), 0); //~ #3 timer 0ms
localStorage.removeItem("count");
console.log(localStorage.getItem("count"));                      //~ #2 sync → null
"#,
    );
}

#[test]
fn an_element_that_holds_only_plain_text_knows_it() {
    check_with(
        FileKind::Html,
        &Options::default(),
        r#"
<ul><li>One</li><li>Salt &amp; pepper</li></ul>
<script>
const [first, second] = document.querySelectorAll("li");
first.append("!");
console.log(first.textContent, first.childNodes.length); //~ #1 sync → One! 2
console.log(second.textContent);                         //~ #2 sync
</script>
"#,
    );
}

#[test]
fn the_user_may_change_the_page_through_any_kind_of_handler() {
    for (attribute, statement) in [(r#"onclick="rename()""#, ""), ("", "note.onclick = rename;")] {
        let source = format!(
            r#"
<p id="note" class="old" {attribute}></p>
<script>
function rename() {{ note.className = "new"; }}
{statement}
console.log(note.className);                        //~ #1 sync → old
setTimeout(() => console.log(note.className), 500); //~ #2 timer 500ms
</script>
"#
        );
        check_with(FileKind::Html, &Options::default(), &source);
    }
}
