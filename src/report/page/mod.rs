//! The page: one file that loads nothing. The recording is in it as JSON, and its scripts put names into the document only as
//! text nodes. The charts are [uPlot](https://github.com/leeoniya/uPlot)'s, which `uplot/` holds unchanged with its licence.

#![forbid(unsafe_code)]

use serde_json::Value;

pub(super) fn render(data: &Value) -> String {
    const LICENCE: &str = include_str!("uplot/LICENSE");
    let style = [include_str!("uplot/uPlot.min.css"), include_str!("style.css")].join("\n");
    let scripts = [
        include_str!("uplot/uPlot.iife.min.js"),
        include_str!("common.js"),
        include_str!("memory.js"),
        include_str!("code.js"),
    ];
    // Without a `<`, no name can end the element or start a comment.
    let data = data.to_string().replace('<', "\\u003c");
    format!(include_str!("page.html"), licence = LICENCE, style = style, data = data, script = scripts.join("\n"))
}
