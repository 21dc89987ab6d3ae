//! The table of library models. The first row that matches a call, and accepts it, decides.

use super::{Modelled, Use, calls, computations, react, test_runners};
use crate::Queue;
use crate::machine::{Order, Timing, Types, Value, Vm};

pub struct Row {
    /// The modules or globals that the callee came from, or `*`.
    pub libraries: &'static str,
    /// The properties that it was read from, or `*`.
    pub members: &'static str,
    pub model: Model,
}

pub enum Model {
    /// Returns a value of these types, and does nothing else.
    Computes(Types),
    /// The same, but takes an unknown time.
    Blocks,
    Calls(Calls),
    /// Calls back once, from an I/O task, as `fs` does.
    Works,
    /// `on(event, listener)`, with the events that are known better than "later, any number of times".
    Listens(&'static [(&'static str, Calls)]),
    /// May call listeners at once.
    Emits,
    /// May call the components and handlers of elements at once.
    Renders,
    /// Returns its destination, which is a stream from then on.
    Pipes,
    /// `get(path, ...handlers)`
    Routes(Calls),
    /// `route(path)`, on which handlers are chained.
    StartsRoute,
    /// `listen`: calls back once, later, and before any request is served.
    Serves,
    Unsupported(&'static str),
    Custom(fn(&mut Vm, &Use) -> Modelled),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Times {
    Once,
    AtMostOnce,
    Often,
}

/// When and how often a function is called. `Once` and `AtMostOnce` apply to the last argument.
#[derive(Clone, Copy)]
pub struct Calls {
    pub timing: Timing,
    pub times: Times,
    pub queue: Queue,
    pub order: Order,
    /// Events of one source come in the order of their ranks.
    pub rank: Option<u8>,
    /// The name of its timeline.
    pub name: Option<&'static str>,
    /// The library that its arguments belong to.
    pub gives: Option<&'static str>,
}

impl Calls {
    const fn new(timing: Timing, times: Times) -> Self {
        Self { timing, times, queue: Queue::Io, order: Order::Free, rank: None, name: None, gives: None }
    }

    const fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    const fn giving(self, library: &'static str) -> Self {
        Self { gives: Some(library), ..self }
    }

    const fn ranked(self, rank: u8) -> Self {
        Self { rank: Some(rank), ..self }
    }

    const fn on(self, queue: Queue) -> Self {
        Self { queue, ..self }
    }

    const fn serving(self) -> Self {
        Self { order: Order::Serving, ..self }
    }
}

pub const OFTEN: Calls = Calls::new(Timing::Job, Times::Often);
pub const ONCE: Calls = Calls::new(Timing::Job, Times::Once);
const AT_MOST_ONCE: Calls = Calls::new(Timing::Job, Times::AtMostOnce);
pub const TASKS: Calls = Calls::new(Timing::Task, Times::Often);
const AT_ANY_TIME: Calls = Calls::new(Timing::Any, Times::Often);
const TASK: Calls = Calls::new(Timing::Task, Times::Once);
const TASK_IF_ALL_GOES_WELL: Calls = Calls::new(Timing::Task, Times::AtMostOnce);

// What a library passes to a callback belongs to one of these, which no package can be named. So `req.on` has a row,
// and `req.cache.get` is not taken for `http.get` or a route.
const CONNECTION: &str = ":connection";
const SOCKET: &str = ":socket";
const SOCKET_IO: &str = ":socket.io";

/// Frameworks may reach a handler through asynchronous middleware, so not always straight from a task.
const HANDLER: Calls = OFTEN.serving().giving(CONNECTION);
const REQUESTS: Calls = TASKS.serving().giving(CONNECTION);
const RENDERER: Calls = OFTEN.on(Queue::Task);

const STREAM_EVENTS: &[(&str, Calls)] = &[
    ("request connection upgrade secureConnection", REQUESTS),
    ("response", TASK_IF_ALL_GOES_WELL.giving(CONNECTION)),
    ("data line", OFTEN.ranked(1)),
    ("end exit", AT_MOST_ONCE.ranked(2)),
    ("close", AT_MOST_ONCE.ranked(3)),
];
/// A server can be closed and made to listen again, and so can a client's socket.
const NETWORK_EVENTS: &[(&str, Calls)] = &[
    STREAM_EVENTS[0],
    STREAM_EVENTS[1],
    ("error", Calls { order: Order::AfterListening, ..OFTEN }),
    ("mount", AT_ANY_TIME),
];

const SOCKET_IO_EVENTS: &[(&str, Calls)] = &[
    ("connection connect", OFTEN.serving().giving(SOCKET_IO)),
    ("new_namespace create-room join-room leave-room delete-room", AT_ANY_TIME),
];

const HTTP: &str = "http https http2";
const ROUTERS: &str = "express koa koa-router @koa/router fastify hono";
const STREAMS: &str = "stream fs zlib crypto child_process process readline readline/promises :connection";
const SOCKET_IO_ENDS: &str = "socket.io socket.io-client io :socket.io";
const REACT: &str = "react React preact/hooks preact/compat";
const LISTEN: &str = "on once addListener prependListener prependOnceListener";
const METHODS: &str = "get post put patch delete del head options all";

const STRING: Types = Types::STRING.union(Types::TRUTHY);

const fn row(libraries: &'static str, members: &'static str, model: Model) -> Row {
    Row { libraries, members, model }
}

pub static ROWS: &[Row] = &[
    // Node's modules that only compute.
    row("url", "fileURLToPath", Model::Custom(computations::own_path)),
    row("module", "createRequire", Model::Custom(computations::own_require)),
    row("*", "toFixed", Model::Custom(computations::duration_to_fixed)),
    row("url", "set append delete sort", Model::Custom(calls::call_unmodelled)),
    row("path path/posix path/win32", "join resolve normalize dirname", Model::Computes(STRING)),
    row("path path/posix path/win32 os url querystring", "*", Model::Computes(Types::ANY)),
    row("process", "cwd memoryUsage cpuUsage write slice setEncoding setRawMode", Model::Computes(Types::ANY)),
    row("Buffer buffer", "from concat isBuffer byteLength", Model::Custom(computations::on_buffers)),
    row("Buffer buffer", "from alloc concat isBuffer byteLength toString includes", Model::Computes(Types::ANY)),
    row("crypto", "createHash createHmac update digest randomBytes randomUUID toString", Model::Computes(Types::ANY)),
    row("fs", "writeFileSync appendFileSync readdirSync mkdirSync unlinkSync rmSync", Model::Computes(Types::ANY)),
    row("crypto", "pbkdf2Sync scryptSync generateKeyPairSync", Model::Blocks),
    row("child_process", "execSync execFileSync spawnSync", Model::Blocks),
    row("zlib", "gzipSync gunzipSync deflateSync inflateSync brotliCompressSync", Model::Blocks),
    // Node's modules that call back.
    row("crypto", "randomBytes", Model::Custom(calls::answer_empty_request)),
    row("crypto", "pbkdf2 scrypt hkdf randomBytes generateKey generateKeyPair", Model::Works),
    row("crypto", "randomInt randomFill", Model::Calls(ONCE)),
    row("dns", "lookup reverse resolve resolve4 resolve6 resolveMx resolveTxt", Model::Calls(ONCE)),
    row("zlib", "gzip gunzip deflate inflate unzip brotliCompress brotliDecompress", Model::Calls(TASK)),
    row("child_process", "exec", Model::Calls(TASK)),
    row("child_process", "execFile", Model::Calls(ONCE)),
    row("readline", "question", Model::Calls(TASK)),
    row(":signal", "on", Model::Calls(TASKS.serving().on(Queue::Event))),
    row("fs", "watch watchFile", Model::Calls(TASKS.named("file change"))),
    row(HTTP, "get request", Model::Calls(TASK_IF_ALL_GOES_WELL.giving(CONNECTION).named("response"))),
    row(HTTP, "createServer createSecureServer Server", Model::Calls(REQUESTS.named("request"))),
    row("net tls", "createServer Server", Model::Calls(REQUESTS.named("connection"))),
    row("net tls", "connect createConnection", Model::Calls(TASK_IF_ALL_GOES_WELL.named("connect"))),
    row("http https http2 net tls express koa fastify", "listen", Model::Serves),
    row("http https http2 net tls express koa fastify ws", "close", Model::Calls(AT_MOST_ONCE)),
    // Streams and sockets.
    row(STREAMS, LISTEN, Model::Listens(STREAM_EVENTS)),
    row("net tls", "end write", Model::Calls(AT_MOST_ONCE)),
    row("http https http2 net tls dgram cluster express koa", LISTEN, Model::Listens(NETWORK_EVENTS)),
    row("worker_threads", LISTEN, Model::Listens(&[("message", TASKS)])),
    row("ws", LISTEN, Model::Listens(&[("connection", TASKS.serving().giving(SOCKET))])),
    row(SOCKET, LISTEN, Model::Custom(calls::listen_to_accepted_socket)),
    row(SOCKET_IO_ENDS, LISTEN, Model::Listens(SOCKET_IO_EVENTS)),
    row(SOCKET_IO_ENDS, "emit", Model::Calls(AT_MOST_ONCE.named("acknowledgement"))),
    row("socket.io", "use", Model::Calls(OFTEN.serving().giving(SOCKET_IO).named("middleware"))),
    // It goes to the other end, and calls none of this end's listeners.
    row(SOCKET_IO_ENDS, "emit", Model::Custom(calls::call_unmodelled)),
    row(SOCKET_IO_ENDS, "disconnect disconnectSockets close", Model::Emits),
    row("readline readline/promises", "close pause resume write", Model::Emits),
    row("stream zlib crypto", "write end push unshift uncork", Model::Emits),
    row(STREAMS, "read pause unpipe", Model::Emits),
    row("*", "emit", Model::Emits),
    row(STREAMS, "pipe", Model::Pipes),
    row(STREAMS, "write end", Model::Calls(AT_MOST_ONCE)),
    row("stream", "pipeline finished", Model::Calls(ONCE)),
    row("stream", "join from", Model::Calls(OFTEN)),
    // Web frameworks.
    row(ROUTERS, METHODS, Model::Routes(HANDLER)),
    row("express", "route", Model::StartsRoute),
    row("fastify", "route", Model::Routes(HANDLER)),
    row("express", "use", Model::Custom(calls::name_error_handler)),
    row(ROUTERS, "use param", Model::Calls(HANDLER.named("middleware"))),
    row("fastify hono", "onError setErrorHandler", Model::Calls(HANDLER.named("error handler"))),
    row("fastify hono", "notFound setNotFoundHandler", Model::Calls(HANDLER.named("not found"))),
    row("fastify", "register", Model::Calls(OFTEN.giving("fastify").named("plugin"))),
    row("fastify", "addHook", Model::Listens(&[("onRoute onRegister", AT_ANY_TIME)])),
    row(ROUTERS, "request fetch handle inject", Model::Emits),
    row(ROUTERS, "*", Model::Custom(calls::call_application)),
    row("@hono/node-server", "serve", Model::Serves),
    // React.
    row(REACT, "useEffect useLayoutEffect useInsertionEffect", Model::Custom(react::effect)),
    row(REACT, "useState useReducer", Model::Custom(react::state)),
    row(REACT, "useMemo", Model::Custom(react::memoized)),
    row(REACT, "useCallback useEffectEvent memo forwardRef", Model::Custom(react::same_function)),
    row(REACT, "startTransition", Model::Custom(react::transition)),
    row(REACT, "createElement lazy useImperativeHandle", Model::Calls(RENDERER)),
    row("react-dom ReactDOM", "flushSync", Model::Custom(react::flush)),
    row("react-dom ReactDOM preact preact/compat", "render hydrate", Model::Custom(react::render_into)),
    row("react React react-dom/test-utils", "act", Model::Renders),
    row("react-dom/server ReactDOMServer preact-render-to-string", "*", Model::Renders),
    row("@testing-library/react @testing-library/preact react-test-renderer enzyme", "*", Model::Renders),
    // Test runners' globals. Their imports are in `PACKAGES`.
    row(test_runners::GLOBALS, "*", Model::Custom(test_runners::forward)),
    row("jest vi vitest @jest/globals", "mock doMock unstable_mockModule", Model::Custom(test_runners::mock)),
    row(
        "jest vi vitest @jest/globals sinon",
        "useFakeTimers advanceTimersByTime advanceTimersByTimeAsync runAllTimers runAllTimersAsync \
         runOnlyPendingTimers",
        Model::Unsupported("a fake clock"),
    ),
    // Elements and other event targets that the DOM's model does not know.
    row("*", "addEventListener", Model::Custom(|vm, used| vm.listen_to_unknown(used.call))),
    row("*", "click dispatchEvent", Model::Custom(|vm, _| vm.dispatch_at_unknown())),
    row("*", "removeEventListener", Model::Custom(|_, _| Ok(Some(Value::Undefined)))),
    // Whatever else has an `on` keeps the rules of unseen code, but its listener gets a name.
    row("*", LISTEN, Model::Custom(calls::name_listener)),
];
