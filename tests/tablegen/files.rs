//! The files of a folder: old, new and damaged ones.

use std::fs;
use std::path::{Path, PathBuf};

use dialect_registry::{Result, tablegen};
use serde_json::json;
use tempfile::TempDir;

use crate::compose::{Dialect, context_of, sealed};
use crate::{assert_kept, assert_mentions, assert_refused};

fn sample() -> Dialect {
    Dialect::new().op("one", "%x", "").tied(json!("Equal"), &[0])
}

fn load(contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = sample().folder();
    fs::write(folder.path().join("t.dialect"), contents).unwrap();
    context_of(folder.path()).load_by_name("t").map(drop)
}

#[track_caller]
fn assert_damaged(contents: impl AsRef<[u8]>, cause: &str) {
    let cure = "make it again with dialect-import";
    assert_mentions(load(contents).unwrap_err(), &["t.dialect'", cause, cure]);
}

/// People keep their folders, so those files must never change.
pub(crate) fn kept_folder(version: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/tablegen/files/version-{version}"))
}

#[test]
fn a_file_of_each_version_opens() {
    [1, 2].map(kept_folder).iter().for_each(|folder| assert_has_the_old_dialect(folder));
}

pub(crate) fn assert_has_the_old_dialect(folder: &Path) {
    let context = Dialect::new().context();
    tablegen::append_folder(&context, folder).unwrap();
    assert_kept(
        &context,
        &[
            "%0 = old.round <down> %arg2 digits 2 : f32",
            "old.when %arg3 { %0 = round <up> %arg2 : f32 }",
            "%0 = builtin.unrealized_conversion_cast to !old.box<f32, 4> \
             old.when %arg3 with %0 : !old.box<f32, 4> { }",
        ],
    );
    assert_refused(&context, "%0 = old.round <up> %arg0 : i32", &["must be float"]);
    assert_refused(&context, "%0 = old.round <up> %arg2 digits 10 : f32", &["small count"]);
}

/// A folder with the kept file of version 2, after `change`.
fn changed(change: impl FnOnce(String) -> String) -> TempDir {
    let (folder, text) =
        (TempDir::new().unwrap(), fs::read_to_string(kept_folder(2).join("old.dialect")));
    fs::write(folder.path().join("old.dialect"), change(text.unwrap())).unwrap();
    folder
}

#[test]
fn a_file_of_many_lines_takes_any_line_ends_and_misses_none() {
    let as_on_windows = |text: String| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"));
    assert_has_the_old_dialect(changed(as_on_windows).path());
    for kept in 1..5 {
        let folder = changed(|text| text.split_inclusive('\n').take(kept).collect());
        let error = context_of(folder.path()).load_by_name("old").unwrap_err();
        assert_mentions(error, &["checksum does not match"]);
    }
}

#[test]
fn a_malformed_record_fails_its_own_operation_when_that_is_used() {
    let folder = changed(|text| {
        let body = text.split_once('\n').unwrap().1.replace(r#""name":"old.when""#, r#""name":7"#);
        let checksum = crc32fast::hash(body.replace('\n', "").as_bytes());
        format!("dialect-registry imported dialect, version 2, crc32 {checksum:08x}\n{body}")
    });
    let context = Dialect::new().context();
    tablegen::append_folder(&context, folder.path()).unwrap();
    assert_kept(&context, &["%0 = old.round <up> %arg2 : f32"]);
    for text in ["old.when %arg3 { }", r#""old.when"() : () -> ()"#] {
        assert_refused(&context, text, &["'old.when' is malformed", "make it again"]);
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_matter() {
    let text = sealed(1, &sample().0);
    load(text.replace('\n', "\r\n")).unwrap();
    load(format!("\u{feff}{text}")).unwrap();
    load(text.trim_end()).unwrap();
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_refused() {
    let text = sealed(1, &sample().0);
    for length in (0..80).chain((80..text.len() - 1).step_by(37)) {
        assert_damaged(&text[..length], "it is");
    }
}

#[test]
fn a_changed_or_foreign_file_is_refused() {
    assert_damaged(sealed(1, &sample().0).replace("t.one", "t.two"), "checksum does not match");
    assert_damaged("def Op;\n", "it is not an imported dialect");
    assert_damaged([0xff, 0xfe], "it is not an imported dialect");
    assert_damaged(sealed(1, &json!({"namespace": "t"})), "missing field");
}

#[test]
fn a_file_that_names_what_it_lacks_is_refused() {
    let mut dialect = sample();
    dialect.0["constraints"] = json!([]);
    assert_damaged(sealed(1, &dialect.0), "'t.one' is malformed");
    assert_damaged(sealed(1, &sample().tied(json!("Equal"), &[0, 1]).0), "'t.one' is malformed");
}

#[test]
fn a_renamed_file_is_refused_with_its_right_name() {
    let error = load(sealed(1, &Dialect::called("u").0)).unwrap_err();
    assert_mentions(error, &["it holds the dialect 'u'; call it 'u.dialect'"]);
}

#[test]
fn a_newer_file_asks_for_an_upgrade() {
    let newer = ["version 9000", "upgrade dialect-registry"];
    assert_mentions(load(sealed(9000, &json!([]))).unwrap_err(), &newer);
    let other_head = "dialect-registry imported dialect, version 9000, sha256 0\n";
    assert_mentions(load(other_head).unwrap_err(), &newer);
}

#[test]
fn a_newer_file_that_is_not_text_asks_for_an_upgrade_too() {
    let binary = b"dialect-registry imported dialect, version 9000, crc32 0\n\xff\xfe";
    assert_mentions(load(binary).unwrap_err(), &["version 9000", "upgrade dialect-registry"]);
}

#[test]
fn a_repaired_file_is_read_by_the_same_context() {
    let folder = sample().folder();
    let context = context_of(folder.path());
    fs::remove_file(folder.path().join("t.dialect")).unwrap();
    assert_mentions(context.load_by_name("t").unwrap_err(), &["cannot read", "t.dialect'"]);
    sample().write(folder.path());
    assert!(context.is_registered_operation("t.one").unwrap());
}
