//! Memory, as bytes and as instructions.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};
use tsdev_live::debug::{Disassembled, disassemble};
use tsdev_live::expression::Expression;

use tsdev_model::{Location, Page};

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

impl Adapter {
    /// The page that a reference means, and its address with `offset` added. It is the index of a
    /// location in hex, or any expression, such as `@table + 2`.
    fn page_and_address(
        &self,
        reference: &str,
        offset: Option<i64>,
    ) -> Result<(Page, i64), String> {
        let index = reference.strip_prefix("0x").and_then(|it| usize::from_str_radix(it, 16).ok());
        let is_paged = |at: &Location| at.page.index() < Page::COUNT && at.with(at.address) == *at;
        let start = match index.map(|index| (index, Location::from_index(index))) {
            Some((index, location)) if location.index() == index && is_paged(&location) => location,
            _ => {
                let expression = Expression::parse(reference).map_err(|error| error.message)?;
                self.game()?.workbench.stopped().evaluate(|it| it.location(&expression))?
            }
        };
        Ok((start.page, i64::from(start.address).saturating_add(offset.unwrap_or(0))))
    }

    pub(super) fn location(
        &self,
        reference: &str,
        offset: Option<i64>,
    ) -> Result<Location, String> {
        let (page, address) = self.page_and_address(reference, offset)?;
        let within =
            u16::try_from(address).map_err(|_| format!("address {address} is outside memory"));
        Ok(page.at(within?))
    }

    pub(super) fn read_memory(
        &self,
        ReadArguments { memory_reference, offset, count }: ReadArguments,
    ) -> Answer {
        let (page, wanted) = self.page_and_address(&memory_reference, offset)?;
        let [start, end] = [wanted, wanted.saturating_add(count.into())]
            .map(|it| it.clamp(0, MEMORY_SIZE) as usize);
        let machine = &self.game()?.session().machine;
        let bytes: Vec<u8> = (start..end).map(|at| machine.peek_at(page.at(at as u16))).collect();
        Ok(json!({
            "address": if start < end { reference(page.at(start as u16)) } else { format!("0x{start:04X}") },
            "data": BASE64_STANDARD.encode(&bytes),
            "unreadableBytes": count as usize - bytes.len(),
        }))
    }

    pub(super) fn write_memory(
        &mut self,
        WriteArguments { memory_reference, offset, data }: WriteArguments,
    ) -> Answer {
        let address = self.location(&memory_reference, offset)?;
        let bytes = BASE64_STANDARD
            .decode(data)
            .map_err(|error| format!("`data` is not base64: {error}"))?;
        let count = bytes.len();
        self.debug(|workbench| workbench.write_memory(address, bytes))??;
        Ok(json!({"bytesWritten": count}))
    }

    pub(super) fn disassemble(&self, arguments: DisassembleArguments) -> Answer {
        let game = self.game()?;
        let address = self.location(&arguments.memory_reference, arguments.offset)?;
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
