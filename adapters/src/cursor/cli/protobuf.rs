//! Just enough protobuf to pick fields by number.

enum Field<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

#[derive(Default)]
pub struct Message<'a>(Vec<(u64, Field<'a>)>);

impl<'a> Message<'a> {
    pub fn parse(mut rest: &'a [u8]) -> Option<Self> {
        let mut fields = Vec::new();
        while !rest.is_empty() {
            let tag = varint(&mut rest)?;
            let field = match tag & 7 {
                0 => Field::Number(varint(&mut rest)?),
                1 => Field::Bytes(rest.split_off(..8)?),
                2 => {
                    let length = usize::try_from(varint(&mut rest)?).ok()?;
                    Field::Bytes(rest.split_off(..length)?)
                }
                5 => Field::Bytes(rest.split_off(..4)?),
                _ => return None,
            };
            fields.push((tag >> 3, field));
        }
        Some(Self(fields))
    }

    pub fn all(&self, number: u64) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().filter_map(move |field| match field {
            (found, Field::Bytes(bytes)) if *found == number => Some(*bytes),
            _ => None,
        })
    }

    pub fn message(&self, number: u64) -> Option<Self> {
        Self::parse(self.all(number).next()?)
    }

    /// A string, which is empty where it is absent.
    pub fn text(&self, number: u64) -> &'a str {
        self.all(number).next().and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    pub fn number(&self, number: u64) -> Option<u64> {
        self.0.iter().find_map(|field| match field {
            (found, Field::Number(value)) if *found == number => Some(*value),
            _ => None,
        })
    }
}

fn varint(rest: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = rest.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_found_by_number() {
        let message = Message::parse(b"\x0a\x02hi\xc8\x01\xac\x02\x0a\x00").unwrap();
        assert_eq!((message.text(1), message.all(1).count(), message.number(25)), ("hi", 2, Some(300)));
    }

    #[test]
    fn cut_and_endless_fields_are_refused() {
        for bytes in [&b"\x0a\x05hi"[..], &[0xff; 20], b"\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01", b"\x0b"] {
            assert!(Message::parse(bytes).is_none(), "{bytes:?}");
        }
    }
}
