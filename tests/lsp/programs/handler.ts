import { db } from "database";

export async function save(id: string): Promise<void> {
  try {
    console.log("saving", id);
    await db.put<string>(id);
  } catch (error) {
    console.error(error);
  }
}
