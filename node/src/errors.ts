/** What fieldtape throws. Its `name` says which error it is, such as "Miss" or "Missing". */
export class FieldtapeError extends Error {
  constructor(message: string, name = "FieldtapeError") {
    super(message);
    this.name = name;
  }
}
