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
