//! Compares the encoder with BERT as it is defined, computed one token at a time.

use encoder::{Encoder, similarity};
use serde_json::json;

use super::model::{HEADS, LAYERS, Model, WIDTH, vocabulary};

type Row = Vec<f32>;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn sum(a: &[f32], b: &[f32]) -> Row {
    a.iter().zip(b).map(|(a, b)| a + b).collect()
}

impl Model {
    fn values(&self, name: &str, part: &str) -> &[f32] {
        &self.0[&format!("{name}.{part}")].1
    }

    fn linear(&self, name: &str, input: &[f32]) -> Row {
        let products: Row = self.values(name, "weight").chunks(input.len()).map(|row| dot(row, input)).collect();
        sum(&products, self.values(name, "bias"))
    }

    fn normalized(&self, name: &str, input: &[f32]) -> Row {
        let mean = input.iter().sum::<f32>() / WIDTH as f32;
        let deviation = (input.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / WIDTH as f32).sqrt();
        let scaled =
            input.iter().zip(self.values(name, "weight")).map(|(value, gain)| (value - mean) / deviation * gain);
        sum(&scaled.collect::<Row>(), self.values(name, "bias"))
    }

    fn layer(&self, name: &str, tokens: &[Row]) -> Vec<Row> {
        let all =
            |role| tokens.iter().map(|token| self.linear(&format!("{name}.attention.self.{role}"), token)).collect();
        let [queries, keys, values]: [Vec<Row>; 3] = ["query", "key", "value"].map(all);
        let size = WIDTH / HEADS;
        let output = |(token, query): (&Row, &Row)| {
            let mut attended = Row::new();
            for head in (0..HEADS).map(|head| head * size..(head + 1) * size) {
                let score = |key: &Row| (dot(&query[head.clone()], &key[head.clone()]) / (size as f32).sqrt()).exp();
                let scores: Row = keys.iter().map(score).collect();
                let mixed = |n: usize| scores.iter().zip(&values).map(|(score, value)| score * value[n]).sum::<f32>();
                attended.extend(head.map(|n| mixed(n) / scores.iter().sum::<f32>()));
            }
            let attended = sum(token, &self.linear(&format!("{name}.attention.output.dense"), &attended));
            let middle = self.normalized(&format!("{name}.attention.output.LayerNorm"), &attended);
            let gelu = |x: f32| x / 2.0 * (1.0 + (0.797_884_6 * (x + 0.044_715 * x.powi(3))).tanh());
            let wide: Row = self.linear(&format!("{name}.intermediate.dense"), &middle).into_iter().map(gelu).collect();
            let narrow = self.linear(&format!("{name}.output.dense"), &wide);
            self.normalized(&format!("{name}.output.LayerNorm"), &sum(&middle, &narrow))
        };
        tokens.iter().zip(&queries).map(output).collect()
    }

    fn embed(&self, text: &str) -> Row {
        let row = |table, n| &self.values(&format!("embeddings.{table}_embeddings"), "weight")[n * WIDTH..][..WIDTH];
        let words = ["[CLS]"].into_iter().chain(text.split_whitespace()).chain(["[SEP]"]);
        let token = |(position, word)| {
            let word = row("word", vocabulary().iter().position(|known| *known == word).unwrap());
            self.normalized("embeddings.LayerNorm", &sum(&sum(word, row("position", position)), row("token_type", 0)))
        };
        let tokens: Vec<_> = words.enumerate().map(token).collect();
        let tokens = (0..LAYERS).fold(tokens, |tokens, n| self.layer(&format!("encoder.layer.{n}"), &tokens));
        tokens.into_iter().reduce(|a, b| sum(&a, &b)).unwrap()
    }
}

fn random_model(random: &mut fastrand::Rng) -> Model {
    Model::new(|name, _| f32::from(name.ends_with("LayerNorm.weight")) + (random.f32() - 0.5) * 0.6)
}

#[test]
fn texts_of_any_length_get_the_vectors_that_bert_defines_in_whatever_batch() {
    let (mut random, folder) = (fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap());
    let model = random_model(&mut random);
    let encoder = Encoder::open(&model.save(folder.path()), None).unwrap();
    let words = &vocabulary()[3..];
    let texts = [0, 1, 5, 14, 31]
        .map(|length| (0..length).map(|_| words[random.usize(..words.len())]).collect::<Vec<_>>().join(" "));
    // The long ones are cut off, and fill the first batch.
    let long = "cart ".repeat(400);
    let all: Vec<_> = [&*long; 3].into_iter().chain(texts.iter().map(String::as_str)).collect();
    let (vectors, cosine) =
        (encoder.embed(&all).unwrap(), |a: &Row, b: &Row| dot(a, b) / (dot(a, a) * dot(b, b)).sqrt());
    for (text, vector) in texts.iter().zip(&vectors[3..]) {
        let values: Row = vector[..WIDTH].iter().map(|byte| byte.cast_signed().into()).collect();
        assert!(cosine(&values, &model.embed(text)) > 0.9999, "{text}");
        assert!(similarity(vector, &encoder.embed(&[text]).unwrap()[0]).unwrap() > 0.9999, "{text}");
        let to_first = cosine(&model.embed(text), &model.embed(&texts[0]));
        assert!((similarity(vector, &vectors[3]).unwrap() - to_first).abs() < 0.01, "{text}");
    }
}

#[test]
fn an_encoder_for_one_text_gives_the_same_vector_with_either_kind_of_vocabulary() {
    let folder = tempfile::tempdir().unwrap();
    let folder = random_model(&mut fastrand::Rng::with_seed(2)).save(folder.path());
    let pieces = ["[UNK]", "[CLS]", "[SEP]", "zebra", "cart", "##s", "car", "##t", "\"", "cafe", "#", "缓"];
    let word_piece = json!({"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100, "vocab": pieces.into_iter().zip(0..).collect::<serde_json::Value>()});
    let pieces = ["<unk>", "<s>", "</s>", "▁zebra", "▁cart", "s", "▁car", "ts", "▁", "\"", "▁cafe", "缓"];
    let scored: Vec<_> =
        pieces.into_iter().zip(0..).map(|(piece, n)| json!([piece, -1.0 - f64::from(n % 4)])).collect();
    let kinds = [
        (word_piece, json!({"type": "BertPreTokenizer"})),
        (
            json!({"type": "Unigram", "unk_id": 0, "vocab": scored}),
            json!({"type": "Metaspace", "replacement": "▁", "add_prefix_space": true}),
        ),
    ];
    for (model, pre_tokenizer) in kinds {
        let path = folder.join("tokenizer.json");
        let mut tokenizer: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        (tokenizer["model"], tokenizer["pre_tokenizer"]) = (model, pre_tokenizer);
        tokenizer["normalizer"] = json!({"type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
            "strip_accents": true, "lowercase": true});
        std::fs::write(path, tokenizer.to_string()).unwrap();
        let texts = ["Carts", "\"CAFÉ\" cars ##s", "缓存 zebra", "unknown", ""];
        let whole = Encoder::open(&folder, None).unwrap().embed(&texts).unwrap();
        assert!(whole.windows(2).all(|pair| similarity(&pair[0], &pair[1]).unwrap() < 0.999));
        for (text, whole) in texts.into_iter().zip(whole) {
            let narrow = Encoder::open(&folder, Some(text)).unwrap().embed(&[text]).unwrap();
            assert!(similarity(&narrow[0], &whole).unwrap() > 0.9999, "{text}");
        }
    }
}
