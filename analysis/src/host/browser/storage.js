// `localStorage` and `sessionStorage`. Other pages and unseen code can change them, so an item is known only to the
// script that has just stored it.

function storage() {
  const items = $userData();

  function replaceAll(value) {
    for (const name in items) items[name] = value;
  }

  function store(key, value) {
    if ($isVague(items)) return;
    // Runs could not merge if each remembered what only it had stored.
    if ($isUnknown(key) || $isSteered()) replaceAll(undefined);
    else items[`#${key}`] = value;
  }

  const methods = {
    getItem(key) {
      const isKept = !$isUnknown(key) && $readyState() !== undefined && !$usedUnseenCode();
      const item = isKept ? items[`#${key}`] : undefined;
      return $identical(item, undefined) ? $unknown("data") : item;
    },
    setItem(key, value) {
      $riskFailure();
      store(key, $isUnknown(value) ? undefined : `${value}`);
    },
    removeItem: (key) => store(key, null),
    clear: () => replaceAll(null),
  };

  return new Proxy($partial(methods, "storage"), {
    set(target, key, value) {
      if (!$isUnknown(value) && typeof value === "function") target[key] = value;
      else store(key, undefined);
      return true;
    },
    deleteProperty(target, key) {
      store(key, null);
      return true;
    },
  });
}

return { localStorage: storage(), sessionStorage: storage() };
