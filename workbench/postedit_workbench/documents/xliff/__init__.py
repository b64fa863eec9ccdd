"""XLIFF 1.2 and 2. A unit here is one of the file's own segments; those that are locked are left out."""

from collections.abc import Iterator, Sequence

from postedit import InvalidInput
from postedit.wire import naming
from postedit_workbench.documents import xml_files
from postedit_workbench.documents.model import Target, base_language
from postedit_workbench.documents.xliff import version1, version2
from postedit_workbench.documents.xliff.segments import Segment
from postedit_workbench.documents.xml_files import Element, name


class Xliff:
    def __init__(self, data: bytes) -> None:
        self._data, root = data, xml_files.parse(data)
        if name(root) != "xliff":
            raise InvalidInput(f"it is XML, but no XLIFF: its root is <{name(root)}>")
        self._is_version2 = root.get("version", "").startswith("2") or "srcLang" in root.attrib
        self._attributes = version2.LANGUAGES if self._is_version2 else version1.LANGUAGES
        self.source_lang, self.target_lang = (self._language(root, attribute) for attribute in self._attributes)
        self.units = [segment.unit for segment in self._segments(root)]

    def write(self, targets: Sequence[Target | None], language: str) -> bytes:
        root = xml_files.parse(self._data)
        for holder in self._language_holders(root):
            if base_language(holder.get(self._attributes[1], "")) != base_language(language):
                holder.set(self._attributes[1], language)
        own = self._language(root, self._attributes[1]) or language
        for segment, target in zip(list(self._segments(root)), targets, strict=True):
            if target:
                with naming(segment.unit.place):
                    segment.write(target, own)
        if not self._is_version2:
            version1.copy_locked_content(root)
        return xml_files.serialize(root, like=self._data)

    def _segments(self, root: Element) -> Iterator[Segment]:
        return version2.read(root) if self._is_version2 else version1.read(root)

    def _language_holders(self, root: Element) -> list[Element]:
        return [root] if self._is_version2 else root.findall("{*}file")

    def _language(self, root: Element, attribute: str) -> str | None:
        tags = [tag for holder in self._language_holders(root) if (tag := holder.get(attribute))]
        if len(set(map(base_language, tags))) > 1:
            raise InvalidInput(f"its files differ in {attribute} ({', '.join(sorted(set(tags)))}); export each apart")
        return tags[0] if tags else None
