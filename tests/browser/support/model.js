// Writes the smallest model that `embed --from` takes: a table of words, with no layer after it.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const WIDTH = 16;
const POSITIONS = 64;

/**
 * @param {string} folder
 * @param {string[][]} synonyms each group gets an axis, and other words count for nothing
 */
export function writeModel(folder, synonyms) {
  const words = ["[UNK]", "[CLS]", "[SEP]", ...synonyms.flat()];
  const row = (/** @type {(axis: number) => boolean} */ isSet) =>
    Array.from({ length: WIDTH }, (_, axis) => Number(isSet(axis)));
  const zeros = row(() => false);
  const tensors = Object.entries({
    "word_embeddings.weight": words.map((word) => row((axis) => synonyms[axis]?.includes(word) ?? false)),
    "position_embeddings.weight": Array(POSITIONS).fill(zeros),
    "token_type_embeddings.weight": [zeros],
    "LayerNorm.weight": [row(() => true)],
    "LayerNorm.bias": [zeros],
  });
  let end = 0;
  const entries = tensors.map(([name, rows]) => {
    const start = end;
    end += 4 * WIDTH * rows.length;
    return [`embeddings.${name}`, { dtype: "F32", shape: [rows.length, WIDTH], data_offsets: [start, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const values = Float32Array.from(tensors.flatMap(([, rows]) => rows.flat()));
  const length = BigUint64Array.of(BigInt(header.length));
  mkdirSync(join(folder, "1_Pooling"), { recursive: true });
  const weights = Buffer.concat([Buffer.from(length.buffer), header, Buffer.from(values.buffer)]);
  writeFileSync(join(folder, "model.safetensors"), weights);

  const sizes = { hidden_size: WIDTH, intermediate_size: WIDTH, num_attention_heads: 1, num_hidden_layers: 0 };
  const rest = { model_type: "bert", hidden_act: "gelu", max_position_embeddings: POSITIONS, layer_norm_eps: 1e-12 };
  const vocab = Object.fromEntries(words.map((word, id) => [word, id]));
  const settings = {
    "config.json": { ...sizes, ...rest },
    "1_Pooling/config.json": { pooling_mode_mean_tokens: true },
    "tokenizer.json": {
      version: "1.0",
      added_tokens: [],
      pre_tokenizer: { type: "BertPreTokenizer" },
      post_processor: { type: "BertProcessing", cls: ["[CLS]", 1], sep: ["[SEP]", 2] },
      model: {
        type: "WordPiece",
        unk_token: "[UNK]",
        continuing_subword_prefix: "##",
        max_input_chars_per_word: 100,
        vocab,
      },
    },
  };
  for (const [name, content] of Object.entries(settings)) writeFileSync(join(folder, name), JSON.stringify(content));
}
