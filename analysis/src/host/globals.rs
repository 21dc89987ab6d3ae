//! Which free names exist on which host, beyond those that have models.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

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

/// Those that suggest that a file is for a browser.
pub const BROWSER_ONLY: &str = "window document alert confirm prompt location history screen self parent top frames \
    requestAnimationFrame cancelAnimationFrame requestIdleCallback cancelIdleCallback MutationObserver ResizeObserver \
    IntersectionObserver XMLHttpRequest HTMLElement Element Node Image Worker FileReader DOMParser customElements \
    addEventListener removeEventListener dispatchEvent postMessage getComputedStyle matchMedia scheduler indexedDB \
    innerWidth innerHeight scrollTo scrollX scrollY devicePixelRatio open close focus blur print stop name status \
    event origin caches importScripts onmessage onload onerror reportError getSelection speechSynthesis";

/// The rest of a window's members in lower case, apart from its event handlers.
const WINDOW_MEMBERS: &str = "navigation closed length opener frameElement external visualViewport outerWidth \
    outerHeight pageXOffset pageYOffset screenX screenY screenLeft screenTop scroll scrollBy moveBy moveTo resizeBy \
    resizeTo find locationbar menubar personalbar scrollbars statusbar toolbar clientInformation isSecureContext \
    crossOriginIsolated originAgentCluster trustedTypes cookieStore createImageBitmap documentPictureInPicture \
    launchQueue showOpenFilePicker showSaveFilePicker showDirectoryPicker webkitURL webkitSpeechRecognition \
    webkitRequestAnimationFrame webkitCancelAnimationFrame";

/// The events for which a window has an `on…` property.
const WINDOW_EVENTS: &str = "load beforeunload unload pageshow pagehide message messageerror error abort \
    unhandledrejection rejectionhandled hashchange popstate storage online offline languagechange beforeprint \
    afterprint resize scroll scrollend focus blur click auxclick dblclick contextmenu keydown keyup keypress mousedown \
    mouseup mousemove mouseover mouseout mouseenter mouseleave wheel pointerdown pointerup pointermove pointerover \
    pointerout pointerenter pointerleave pointercancel beforeinput input change submit reset invalid select selectstart \
    selectionchange drag dragstart dragend dragenter dragover dragleave drop animationstart animationiteration \
    animationend transitionend devicemotion deviceorientation gamepadconnected gamepaddisconnected";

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
    queueMicrotask globalThis CloseEvent ByteLengthQueuingStrategy CountQueuingStrategy PerformanceEntry \
    PerformanceMark PerformanceMeasure PerformanceObserverEntryList PerformanceResourceTiming \
    ReadableStreamDefaultReader ReadableStreamDefaultController ReadableStreamBYOBReader ReadableStreamBYOBRequest \
    ReadableByteStreamController WritableStreamDefaultWriter WritableStreamDefaultController \
    TransformStreamDefaultController";

/// Names that test runners and script-tag libraries define.
const LIBRARIES: &str = "describe it test expect before after beforeEach afterEach beforeAll afterAll suite context \
    jest vi cy $ jQuery _ React ReactDOM Vue Vuex VueRouter axios moment dayjs d3 THREE io angular chrome browser Deno \
    Bun define defineProps defineEmits defineExpose defineOptions defineModel defineSlots withDefaults wx uni google \
    firebase Rx rxjs";

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Everywhere,
    ModernHosts,
    Node,
    Browser,
    Library,
}

fn home_of(name: &str) -> Option<Home> {
    static HOMES: LazyLock<FxHashMap<&str, Home>> = LazyLock::new(|| {
        let lists = [
            (LASTING, Home::Everywhere),
            (MODERN, Home::ModernHosts),
            (NODE_ONLY, Home::Node),
            (BROWSER_ONLY, Home::Browser),
            (WINDOW_MEMBERS, Home::Browser),
            (LIBRARIES, Home::Library),
        ];
        lists.iter().flat_map(|&(names, home)| names.split_ascii_whitespace().map(move |name| (name, home))).collect()
    });
    HOMES.get(name).copied()
}

/// Whether a name is among space-separated ones.
pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

/// Whether the host has a global of this name, where the host alone decides that.
pub fn presence(host: Host, name: &str, bundled: bool) -> Option<bool> {
    let in_browser = host == Host::Browser;
    match home_of(name) {
        Some(Home::Everywhere) => Some(true),
        Some(Home::ModernHosts) => Some(host != Host::Node10),
        // The rest exist only as a CommonJS module's parameters.
        Some(Home::Node) => Some(if in_browser { bundled } else { name == "Buffer" }),
        Some(Home::Browser) if in_browser || lists(BROWSER_ONLY, name) => Some(in_browser),
        // A browser has about a thousand interfaces.
        _ => (in_browser && (name.starts_with(char::is_uppercase) || window_event_of(name).is_some())).then_some(true),
    }
}

pub fn is_library(name: &str) -> bool {
    home_of(name) == Some(Home::Library)
}

pub fn is_window_member(name: &str) -> bool {
    home_of(name) == Some(Home::Browser)
}

/// The event that a property of the window handles.
pub fn window_event_of(property: &str) -> Option<&str> {
    property.strip_prefix("on").filter(|event| lists(WINDOW_EVENTS, event))
}

/// Whether the window converts what is assigned to this property to a string, even through a `var`.
pub fn holds_text(name: &str) -> bool {
    matches!(name, "name" | "status")
}

/// Whether the window ignores what is assigned to this property, even through a `var`.
pub fn is_read_only(name: &str) -> bool {
    matches!(name, "top" | "closed" | "history")
}
