//! Memory, as bytes and as instructions.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::debug::{Disassembled, disassemble};
use tsdev_live::expression::Expression;

use super::Adapter;
use super::places::{reference, with};
use super::wire::Answer;

const MEMORY_SIZE: i64 = 0x10000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadArguments {
    memory_reference: String,
    offset: Option<i64>,
    count: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteArguments {
    memory_reference: String,
    offset: Option<i64>,
    data: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DisassembleArguments {
    memory_reference: String,
    offset: Option<i64>,
    instruction_offset: Option<i32>,
    instruction_count: u16,
}

fn within_memory(address: i64) -> Result<u16, String> {
    u16::try_from(address).map_err(|_| format!("address {address} is outside memory"))
}

impl Adapter {
    /// A reference may be any expression, such as `0x8000` or `@table + 2`.
    pub(super) fn address(&self, reference: &str, offset: Option<i64>) -> Result<i64, String> {
        let expression = Expression::parse(reference).map_err(|error| error.message)?;
        let start = self.game()?.workbench.stopped().evaluate(|it| it.word(&expression))?;
        Ok(i64::from(start).saturating_add(offset.unwrap_or(0)))
    }

    pub(super) fn read_memory(
        &self,
        ReadArguments { memory_reference, offset, count }: ReadArguments,
    ) -> Answer {
        let wanted = self.address(&memory_reference, offset)?;
        let [start, end] = [wanted, wanted.saturating_add(count.into())]
            .map(|it| it.clamp(0, MEMORY_SIZE) as usize);
        let bytes = &self.game()?.session().machine.memory()[start..end];
        Ok(json!({
            "address": format!("0x{start:04X}"),
            "data": BASE64_STANDARD.encode(bytes),
            "unreadableBytes": count as usize - bytes.len(),
        }))
    }

    pub(super) fn write_memory(
        &mut self,
        WriteArguments { memory_reference, offset, data }: WriteArguments,
    ) -> Answer {
        let address = within_memory(self.address(&memory_reference, offset)?)?;
        let bytes = BASE64_STANDARD
            .decode(data)
            .map_err(|error| format!("`data` is not base64: {error}"))?;
        let count = bytes.len();
        self.debug(|workbench| workbench.write_memory(address, bytes))??;
        Ok(json!({"bytesWritten": count}))
    }

    pub(super) fn disassemble(&self, arguments: DisassembleArguments) -> Answer {
        let game = self.game()?;
        let address = within_memory(self.address(&arguments.memory_reference, arguments.offset)?)?;
        let skipped = arguments.instruction_offset.unwrap_or(0).into();
        let lines =
            disassemble(game.locator(), address, skipped, arguments.instruction_count.into());
        let instructions = lines.into_iter().map(|line| {
            let Some(Disassembled { address, bytes, text, label, span }) = line else {
                return json!({"address": "-1", "instruction": "", "presentationHint": "invalid"});
            };
            let bytes: Vec<String> = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
            let place = span.map(|span| self.numbering.place(span, game));
            let place = place.map(|it| json!({"location": it["source"], "line": it["line"], "column": it["column"]}));
            with(json!({"address": reference(address), "instructionBytes": bytes.join(" "), "instruction": text, "symbol": label}), place)
        });
        Ok(json!({"instructions": instructions.collect::<Value>()}))
    }
}
