return {
  forEach(callback, thisArg = undefined) {
    const values = $call($setValues, this);
    const visit = $callback(callback, thisArg);
    for (const value of values) visit(value, value, this);
  },
};
