// A listener in the page can also be run by the user, so it gets a timeline that starts with the whole dispatch.

const { callListener, dispatch, drainingBetween, eventState, find, hostEvent } = $events;

// Past these, a listener's timeline shows it alone.
const MOST_PLACES = 3;
const MOST_LISTENERS = 6;

const BUBBLES =
  " click dblclick auxclick contextmenu mousedown mouseup mousemove mouseover mouseout pointerdown pointerup" +
  " pointermove pointerover pointerout touchstart touchmove touchend wheel keydown keyup keypress beforeinput" +
  " input change submit reset focusin focusout dragstart drag dragend dragenter dragover dragleave drop copy cut" +
  " paste ";
const STAYS = " focus blur mouseenter mouseleave pointerenter pointerleave ";

const lists = (types, type) => types.includes(` ${type} `);
const isInput = (type) => lists(BUBBLES, type) || lists(STAYS, type);
const knownAncestors = (state) => state.owner?.knownAncestors?.(state) ?? [];

function countListeners(path, type) {
  let count = 0;
  for (const state of path) for (const listener of state.listeners) if (listener.type === type) count++;
  return count;
}

function enter(callback) {
  const all = this.places;
  // An event on the inner of two targets reaches the outer too.
  const isOuter = (place) =>
    all.some(
      (other) => other.listener.type === place.listener.type && knownAncestors(other.state).includes(place.state),
    );
  const places = all.length > MOST_PLACES ? [] : all.filter((place) => !isOuter(place));
  if (places.length === 0) return $call(callback, $unknown("object"), $unknown("object"));

  const { state, listener } = places[$choose(places.length)];
  const { type } = listener;
  const bubbles = isInput(type) ? lists(BUBBLES, type) : $unknown("boolean");
  const event = hostEvent(type, { bubbles, cancelable: type === "click" || $unknown("boolean") });
  const status = eventState(event);
  const ancestors = knownAncestors(state);
  if (!isInput(type)) status.trusted = $unknown("boolean");
  if (all.length > 1 || !state.owner?.isLeaf?.(state)) status.origin = $unknown("object");

  if (
    listener.removed ||
    listener.callback !== callback ||
    countListeners([state, ...ancestors], type) > MOST_LISTENERS
  ) {
    status.target = status.origin ?? state.target;
    status.currentTarget = state.target;
    status.phase = $unknown("number");
    return callListener({ callback }, state.target, event);
  }
  const mayBeGone = (other) =>
    other.once || other.signal || (other.isHandler ? $mentions("= null") : $mentions("removeEventListener"));
  status.skips = (other) =>
    !$identical(other.callback, callback) && (other.inMarkup || (mayBeGone(other) && $choose(2) === 1));
  drainingBetween("event", dispatch(state, event, ancestors));
}

function remember(state, listener) {
  const entry = $entryOf(listener.callback) ?? { enter, places: [] };
  if (entry.enter !== enter || find({ listeners: entry.places }, (place) => place.listener === listener)) return;
  if (entry.places.length <= MOST_PLACES) $append(entry.places, { state, listener });
  $setEntry(listener.callback, entry);
}

// The listeners that only the script's own dispatches run.
const offered = [];

function releaseOffered() {
  for (const { callback, name } of offered) $escape(callback, "any", "event", name);
}

// A script that dispatches an event itself is a demonstration, which the user is taken to leave alone.
function share(state, listener, label, isInPage = true) {
  const { type, callback } = listener;
  const name = `${type} on ${label}`;
  const isMadeHere = $mentions(`Event("${type}"`, `Event('${type}'`, `.${type}()`);
  const isDemonstrated = $dispatchesItself(type);
  if (isDemonstrated || (!isInPage && (isInput(type) || isMadeHere))) {
    if (isDemonstrated && !offered.some((each) => $identical(each.callback, callback))) {
      $append(offered, { callback, name });
    }
    $offer(callback, name);
  } else {
    const isSteered = $isSteered();
    if (isMadeHere && !isInput(type)) $escape(callback, "apart", "event", name);
    else if (!(isSteered && $releaseInEveryRun(callback, name))) $escape(callback, "task", "event", name);
    if ($hasMarkup() || $mentions("document")) $tree.shareAfterThisTurn();
    // Listeners that depend on unknowns would keep runs from merging, and only a script's dispatch needs them.
    if (isSteered && !isMadeHere && state.listeners.at(-1) === listener) {
      state.listeners.pop();
      if ($entryOf(callback)) $setEntry(callback, { enter, places: [] });
      return;
    }
  }
  remember(state, listener);
}

return { $listening: { share, releaseOffered } };
