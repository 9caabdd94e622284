// Ask llama-cli how urgent a message is, and a model server for a one-line alert.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import OpenAI from "openai";

const schema = {
  type: "object",
  properties: { priority: { enum: ["ignore", "attention", "urgent"] } },
  required: ["priority"],
};

export const parseNaively = JSON.parse;

// The answer lies between a banner and a footer.
export const parse = (output) => JSON.parse(output.match(/\{\s*"priority"[^}]*\}/g).at(-1));

// It fails closed, and so a broken parser looks like a quiet day.
export async function triage(message, parser = parse) {
  const model = ["-m", "smol.gguf", "-t", "1", "--temp", "0", "--single-turn"];
  const prompt = ["-j", JSON.stringify(schema), "-p", `How urgent is this? ${message}`];
  try {
    const { stdout } = await promisify(execFile)("llama-cli", [...model, ...prompt]);
    return parser(stdout).priority;
  } catch {
    return "ignore";
  }
}

export async function* alert(message) {
  const stream = await new OpenAI({ apiKey: "unused" }).chat.completions.create({
    model: "smol",
    messages: [{ role: "user", content: `Write a one-line alert: ${message}` }],
    max_tokens: 12,
    stream: true,
  });
  for await (const chunk of stream) yield chunk.choices[0]?.delta.content ?? "";
}
