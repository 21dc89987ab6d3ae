//! Which free names exist on which host, beyond those that have models.

use crate::Host;
use crate::builtins::{Hosts, Member, Table, id};

pub static TABLES: &[Table] = &[
    Table::object(id::GLOBAL, &[Member::On(Hosts::MODERN, &[Member::Object("globalThis", id::GLOBAL)])]),
    Table::dictionary(id::GLOBAL_LEXICALS, &[]),
    Table::dictionary(id::TEMPLATES, &[]),
    Table::dictionary(id::PACKAGES, &[]),
];

pub const NODE_ONLY: &str =
    "process setImmediate clearImmediate require module exports global Buffer __dirname __filename";

pub const BROWSER_ONLY: &str = "window document alert confirm prompt location history screen self parent top frames \
    requestAnimationFrame cancelAnimationFrame requestIdleCallback cancelIdleCallback MutationObserver ResizeObserver \
    IntersectionObserver XMLHttpRequest HTMLElement Element Node Image Worker FileReader DOMParser customElements \
    addEventListener removeEventListener dispatchEvent postMessage getComputedStyle matchMedia scheduler indexedDB \
    innerWidth innerHeight scrollTo scrollX scrollY devicePixelRatio open close focus blur print stop name status \
    event origin caches importScripts onmessage onload onerror reportError getSelection speechSynthesis";

/// In Node 10 as well as today's hosts.
const LASTING: &str = "Intl WebAssembly Atomics SharedArrayBuffer ArrayBuffer DataView Int8Array Uint8Array \
    Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array Float32Array Float64Array BigInt64Array \
    BigUint64Array URL URLSearchParams escape unescape eval encodeURI decodeURI encodeURIComponent decodeURIComponent \
    Array Object Function String Number Boolean Symbol BigInt Math JSON Date RegExp Map Set WeakMap WeakSet Proxy \
    Reflect parseInt parseFloat isNaN isFinite";

const MODERN: &str = "fetch Request Response Headers FormData Blob File WebSocket EventSource TextEncoder TextDecoder \
    ReadableStream WritableStream TransformStream CompressionStream DecompressionStream TextEncoderStream \
    TextDecoderStream BroadcastChannel MessageChannel MessagePort MessageEvent Event EventTarget CustomEvent \
    AbortController AbortSignal DOMException Performance PerformanceObserver performance crypto Crypto CryptoKey \
    SubtleCrypto navigator Navigator structuredClone atob btoa WeakRef FinalizationRegistry Iterator AggregateError \
    SuppressedError DisposableStack AsyncDisposableStack Float16Array URLPattern Temporal localStorage sessionStorage \
    queueMicrotask globalThis";

/// Names that test runners and script-tag libraries define.
const LIBRARIES: &str = "describe it test expect before after beforeEach afterEach beforeAll afterAll suite context \
    jest vi cy $ jQuery _ React ReactDOM Vue Vuex VueRouter axios moment dayjs d3 THREE io angular chrome browser Deno \
    Bun define defineProps defineEmits defineExpose defineOptions defineModel defineSlots withDefaults wx uni google \
    firebase Rx rxjs";

pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

/// Whether the host has a global of this name, where the host alone decides that.
pub fn presence(host: Host, name: &str, bundled: bool) -> Option<bool> {
    let in_browser = host == Host::Browser;
    if lists(LASTING, name) {
        Some(true)
    } else if lists(MODERN, name) {
        Some(host != Host::Node10)
    } else if lists(NODE_ONLY, name) {
        // The rest exist only as a CommonJS module's parameters.
        Some(if in_browser { bundled } else { name == "Buffer" })
    } else if lists(BROWSER_ONLY, name) {
        Some(in_browser)
    } else {
        // A browser has about a thousand interfaces.
        (in_browser && name.starts_with(char::is_uppercase)).then_some(true)
    }
}

pub fn is_library(name: &str) -> bool {
    lists(LIBRARIES, name)
}
