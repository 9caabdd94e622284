// Ask llama-cli how urgent a message is, and a model server for a one-line alert.
import childProcess from "node:child_process";
import OpenAI from "openai";

const baseURL = "http://127.0.0.1:18080/v1";
const schema = {
  type: "object",
  properties: { priority: { enum: ["ignore", "attention", "urgent"] } },
  required: ["priority"],
};

export const parseNaively = JSON.parse;

// The answer lies between a banner and a footer.
export const parse = (output) => JSON.parse(output.match(/\{\s*"priority"[^}]*\}/g).at(-1));

// LLAMA_ARG_MODEL names the model. It fails closed, and so a broken parser looks like a quiet day.
export function triage(message, parser = parse) {
  const model = ["-t", "1", "--temp", "0", "--single-turn"];
  const prompt = ["-j", JSON.stringify(schema), "-p", `How urgent is this? ${message}`];
  try {
    const options = { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] };
    return parser(childProcess.execFileSync("llama-cli", [...model, ...prompt], options)).priority;
  } catch {
    return "ignore";
  }
}

export async function* alert(message) {
  const stream = await new OpenAI({ apiKey: "unused", baseURL }).chat.completions.create({
    model: "smol",
    messages: [{ role: "user", content: `Write a one-line alert: ${message}` }],
    max_tokens: 12,
    stream: true,
  });
  for await (const chunk of stream) yield chunk.choices[0]?.delta.content ?? "";
}
