//! Vue's schedulers, and the timelines of a component.

use looplens_analysis::{FileKind, Options};

use crate::{check, check_with};

#[test]
fn version_two_appends_to_a_pending_flush() {
    check(
        r##"
const vm = new Vue({ el: "#app", template: "<p>{{ text }}</p>", data: { text: "old" } });
vm.text = "new";
Promise.resolve().then(() => console.log("promise")); //~ #3 microtask
vm.$nextTick(() => console.log(vm.$el.textContent));  //~ #2 microtask → new
console.log(vm.$el.textContent);                      //~ #1 sync → old
"##,
    );
}

#[test]
fn version_three_waits_for_a_pending_flush() {
    check(
        r##"
const vm = Vue.createApp({ template: "<p>{{ text }}</p>", data: () => ({ text: "old" }) }).mount("#app");
vm.text = "new";
vm.$nextTick(() => console.log(vm.$el.textContent));  //~ #2 microtask → new
Promise.resolve().then(() => console.log("promise")); //~ #1 microtask
"##,
    );
}

#[test]
fn an_unknown_version_races_where_it_matters() {
    check(
        r#"
Vue.nextTick(() => console.log("a"));                 //~ #1 microtask
Promise.resolve().then(() => console.log("promise")); //~ #2~3 microtask
Vue.nextTick(() => console.log("b"));                 //~ #2~3 microtask
"#,
    );
}

#[test]
fn watchers_run_by_their_flush_option() {
    check(
        r#"
import { ref, watch } from "vue";
const count = ref(0);
watch(count, () => console.log("post"), { flush: "post" }); //~ #4 microtask
watch(count, () => console.log("pre"));                     //~ #3 microtask
watch(count, () => console.log("sync"), { flush: "sync" }); //~ #1 sync
count.value++;
console.log("end");                                         //~ #2 sync
"#,
    );
}

#[test]
fn children_mount_before_their_parent() {
    check(
        r##"
Vue.createApp({
  template: "<div><my-child></my-child></div>",
  components: { MyChild: { template: "<i></i>", mounted: () => console.log("child") } }, //~ #2 sync
  created: () => console.log("created"),                                                 //~ #1 sync
  mounted: () => console.log("parent"),                                                  //~ #3 sync
}).mount("#app");
"##,
    );
}

#[test]
fn methods_and_hooks_get_timelines() {
    check_with(
        FileKind::Vue,
        &Options::default(),
        r#"
<template><button @click="send">{{ sent }}</button></template>
<script>
import { mapActions } from "vuex";
export default {
  data: () => ({ sent: 0 }),
  created() { console.log("created"); },          //~ created #1 sync
  mounted() { console.log("mounted"); },          //~ mounted #2 sync
  methods: {
    ...mapActions(["post"]),
    send() {
      this.sent++;
      this.$nextTick(() => console.log("shown")); //~ send #2 microtask
      console.log("sent");                        //~ send #1 sync
    },
  },
};
</script>
"#,
    );
}

#[test]
fn a_setup_script_mounts_before_its_microtasks() {
    check_with(
        FileKind::Vue,
        &Options::default(),
        r#"
<template><button @click="add">{{ count }}</button></template>
<script setup>
import { nextTick, onMounted, ref } from "vue";
const count = ref(0);
Promise.resolve().then(() => console.log("promise")); //~ #2 microtask
onMounted(() => console.log("mounted"));              //~ #1 sync
function add() {
  count.value++;
  nextTick(() => console.log("tick"));                //~ add #2 microtask
  Promise.resolve().then(() => console.log("first")); //~ add #1 microtask
}
</script>
"#,
    );
}

#[test]
fn a_reactive_array_changes_as_in_version_three() {
    check(
        r#"
import { reactive, watch, watchEffect } from "vue";
const item = {}, list = reactive([item, 2]);
console.log(list.includes(item));                             //~ #1 sync → true
watchEffect(() => console.log(list[1]));                      //~ #2,6 sync, microtask → 2, undefined
watch(list, () => console.log("changed"), { flush: "sync" }); //~ #3,4,5 sync
list.push(3, 4);
list.pop();
list.length = 0;
"#,
    );
}

#[test]
fn accessors_and_in_are_tracked() {
    check(
        r#"
import { reactive, watch } from "vue";
const state = reactive({ n: 1, get twice() { return 2 * this.n; }, set twice(value) { this.n = value / 2; } });
watch(() => state.twice, () => console.log("twice"));      //~ #1 microtask
watch(() => "extra" in state, () => console.log("extra")); //~ #3 microtask
watch(state, () => console.log("shallow"), { deep: 0 });   //~ #2 microtask
state.twice = 6;
state.extra = true;
"#,
    );
}

#[test]
fn a_watcher_obeys_its_handle_and_its_depth() {
    check(
        r#"
import { reactive, shallowRef, triggerRef, watch } from "vue";
const state = reactive({ inner: { n: 0 } }), box = shallowRef({});
watch(state, () => console.log("first level"), { deep: 1 });
const { pause, resume } = watch(state, () => console.log("resumed")); //~ #2 microtask
watch(box, () => console.log("triggered"));                           //~ #1 microtask
pause();
state.inner.n++;
triggerRef(box);
resume();
"#,
    );
}

#[test]
fn version_three_unmounts_all_before_it_says_so() {
    check(
        r##"
const child = {
  template: "<i></i>",
  beforeUnmount: () => console.log("before"), //~ #1,2 sync
  unmounted: () => console.log("gone"),       //~ #3,4 sync
};
const app = Vue.createApp({ template: "<p><child></child><child></child></p>", components: { child } });
app.mount("#app");
app.unmount();
"##,
    );
}

#[test]
fn version_two_hears_of_a_changed_shape_only() {
    check(
        r#"
const vm = new Vue({ data: { kept: { a: 1 }, cut: { a: 1 } } });
vm.$watch("kept", () => console.log("kept"));
vm.$watch("cut", { handler: () => console.log("cut") }); //~ #1 microtask
vm.$set(vm.kept, "a", 2);
vm.$delete(vm.cut, "a");
"#,
    );
}

#[test]
fn a_parent_may_capture_an_error() {
    check(
        r##"
Vue.createApp({
  template: "<p><child></child></p>",
  components: { child: { template: "<i></i>", created() { throw new Error("failed"); } } },
  errorCaptured: () => console.log("captured"),
  mounted: () => console.log("mounted"), //~ #1~2 sync
}).mount("#app");
"##,
    );
}

#[test]
fn version_two_sees_changes_through_the_programs_own_references() {
    check(
        r#"
const store = { state: { n: 0, list: [] } };
const vm = new Vue({ data: { shared: store.state } });
vm.$watch("shared.n", () => console.log("n"));       //~ #2 microtask
vm.$watch("shared.list", () => console.log("list")); //~ #3 microtask
store.state.n++;
store.state.list.push(1);
if (vm.shared === store.state) console.log("same");  //~ #1 sync
"#,
    );
}

#[test]
fn version_two_calls_its_own_options_first() {
    check(
        r#"
new Vue({
  setup() { Vue.onBeforeUnmount(() => console.log("added")); }, //~ #2 sync
  beforeDestroy: () => console.log("option"),                   //~ #1 sync
  beforeUnmount: () => console.log("of version 3"),
}).$destroy();
"#,
    );
}
