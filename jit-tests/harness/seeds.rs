//! Valid inputs for the checks to start from. The class files are those of `jit-tests/mutation`.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;

pub const COMMAND_LINES: [&str; 4] = [
    "-Xmx64m\n-Xms16m\n-Xmn8m\n-Xss512k\n-XX:SurvivorRatio=8\n-XX:NewRatio=3\n-ea:a.b...\n-Dx=y\n-cp\na:b\nMain\n1",
    "@arguments\nrest\n\n-XX:MaxRAM=8g -XX:MaxRAMPercentage=12.5 # note\r\n'-Dx=a b' \"-Dy=\\t\\\n z\" -verbose:gc Main",
    "-p\nmods\n--add-opens=a.p=b\n--patch-module\nm=x\n-XX:+UseParallelGC\n-XX:CompileCommand=exclude,A::b*\n-m\napp",
    "-XX:MaxNewSize=9223372036854775807\n-XX:InitialHeapSize=0x1000000\n-XX:MaxHeapFreeRatio=99\n--source\n17\nA",
];

/// An image with one package, in which one class is stored as it is and one is compressed.
pub fn jimage() -> Vec<u8> {
    const STRINGS: &str = "\0m\0p\0A\0B\0class\0packages\0zip\0";
    let string = |text: &str| STRINGS.find(&format!("\0{text}\0")).map_or(0, |before| before as u32 + 1);
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let mut deflated = ZlibEncoder::new(words(&[0xCAFE_FAFA, 0, 0, 4, 0, string("zip"), 0]), Compression::fast());
    deflated.get_mut().push(0);
    deflated.write_all(b"text").unwrap();
    let files = [
        ("/m/p/A.class", ["m", "p", "A", "class"], b"text".to_vec(), false),
        ("/m/p/B.class", ["m", "p", "B", "class"], deflated.finish().unwrap(), true),
        ("/packages/p", ["packages", "", "p", ""], words(&[0, string("m")]), false),
    ];
    // With this many slots, no two of the paths collide.
    const SLOTS: u32 = 5;
    let (mut redirects, mut offsets) = ([0; SLOTS as usize], [0; SLOTS as usize]);
    let (mut locations, mut resources) = (vec![0], Vec::new());
    for (path, parts, contents, is_compressed) in files {
        let hash = path.bytes().fold(0x0100_0193u32, |hash, byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte));
        let slot = (hash & 0x7FFF_FFFF) % SLOTS;
        assert_eq!(std::mem::replace(&mut redirects[slot as usize], !slot), 0);
        offsets[slot as usize] = locations.len() as u32;
        let numbers = [resources.len(), usize::from(is_compressed) * contents.len(), contents.len()];
        let values = parts.map(|part| string(part) as u8).into_iter().chain(numbers.map(|number| number as u8));
        locations.extend((1..).zip(values).flat_map(|(kind, value)| [kind << 3, value]).chain([0]));
        resources.extend(contents);
    }
    let header = [0xCAFE_DADA, 1 << 16, 0, 3, SLOTS, locations.len() as u32, STRINGS.len() as u32];
    [words(&header), words(&redirects), words(&offsets), locations, STRINGS.into(), resources].concat()
}
