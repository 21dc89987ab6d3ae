// `pipe` and `unpipe` between two modelled streams.

function unpipe(life, destination) {
  const side = life.read;
  const leaving = side.pipes.filter((each) => destination === undefined || each === destination);
  if (leaving.length === 0) return life.stream;
  side.pipes = [...side.pipes.filter((each) => !leaving.includes(each))];
  if (side.pipes.length === 0) life.stream.pause();
  for (const each of leaving) each.emit("unpipe", life.stream);
  return life.stream;
}

function pipe(life, destination, options) {
  const { stream: source, read: side } = life;
  const target = $streams.lifeOf(destination);
  const subscriptions = [];
  let connected = true;
  let awaitsDrain = false;
  // A stream that passes out of sight takes its neighbours with it, and these listeners with them.
  const subscribe = (emitter, type, listener, method = "on") => {
    $append(subscriptions, [emitter, type, $plumbing(listener)]);
    emitter[method](type, listener);
  };
  const disconnect = () => source.unpipe(destination);
  const onDrain = () => {
    side.blockedBy = [...(side.blockedBy ?? []).filter((each) => each !== destination)];
    if (side.blockedBy.length === 0 && side.hasDataListener) source.resume();
  };
  const block = () => {
    if (connected) {
      side.blockedBy = [...(side.blockedBy ?? []), destination];
      source.pause();
    }
    if (!awaitsDrain) subscribe(destination, "drain", onDrain);
    awaitsDrain = true;
  };
  const onUnpipe = (leaving) => {
    if (leaving !== source) return;
    for (const [emitter, type, listener] of subscriptions) emitter.removeListener(type, listener);
    connected = false;
    if (awaitsDrain && side.blockedBy?.length > 0 && target.write.needsDrain) onDrain();
  };
  const onError = (error) => {
    disconnect();
    destination.removeListener("error", onError);
    if (destination.listenerCount("error") === 0) destination.emit("error", error);
  };
  const onData = (chunk) =>
    $streams.guard(
      () => destination.write(chunk) === false && block(),
      (error) => destination.destroy(error),
    );
  const onEnd = options?.end === false ? () => disconnect() : () => destination.end();

  side.pipes = [...side.pipes, destination];
  target.sources = [...(target.sources ?? []), source];
  if (side.endEmitted) $streams.onTick(life, onEnd);
  else subscribe(source, "end", onEnd, "once");
  subscribe(destination, "unpipe", onUnpipe);
  subscribe(source, "data", onData);
  subscribe(destination, "error", onError, "prependListener");
  subscribe(destination, "close", disconnect, "once");
  subscribe(destination, "finish", disconnect, "once");
  destination.emit("pipe", source);
  if (destination.writableNeedDrain) block();
  else if (!side.flowing) source.resume();
  return destination;
}

return { $pipes: { pipe, unpipe } };
