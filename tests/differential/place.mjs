/** A place in the program being made: what may be written there, and what is left to spend. */
export class Place {
  constructor(program, traits) {
    this.program = program;
    this.traits = traits;
  }

  pick(items) {
    return this.program.random.pick(items);
  }

  oneIn(count) {
    return this.program.random.oneIn(count);
  }
}
