#pragma once

#include <algorithm>
#include <map>
#include <string>

namespace warpline::test {

/// A table of ASCII with commas and decimal points, as people save it.
inline std::map<std::string, std::string> formsOfTable(const std::string& plain)
{
    const auto with = [](const std::string& text, char old, const std::string& fresh) {
        std::string result;
        for (const char letter : text)
            result += letter == old ? fresh : std::string(1, letter);
        return result;
    };
    const auto wide = [](const std::string& text, bool isBigEndian) {
        std::string result;
        for (const char letter : text)
            result += isBigEndian ? std::string{'\0', letter} : std::string{letter, '\0'};
        return result;
    };
    const std::string german = with(with(plain, ',', ";"), '.', ",");
    std::string upper = plain;
    std::ranges::transform(upper, upper.begin(),
                           [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
    return {
        {"plain", plain},
        {"semicolons", with(plain, ',', ";")},
        {"tabs", with(plain, ',', "\t")},
        {"decimal commas", german},
        {"decimal commas and tabs", with(german, ';', "\t")},
        {"decimal commas in quotes", "\"" + with(with(german, ';', "\",\""), '\n', "\"\n\"") + "\""},
        {"byte-order mark", "\xEF\xBB\xBF" + plain},
        {"UTF-16", "\xFF\xFE" + wide(with(with(plain, ',', "\t"), '\n', "\r\n"), false)},
        {"UTF-16, big-endian", "\xFE\xFF" + wide(german, true)},
        {"UTF-16 with no mark", wide(plain, false)},
        {"CRLF", with(plain, '\n', "\r\n")},
        {"CR", with(plain, '\n', "\r")},
        {"upper case", upper},
        {"full-width marks", with(with(with(with(plain, '(', "\uFF08"), ')', "\uFF09"), ',', "\uFF0C"), '/', "\uFF0F")},
        {"title", "Results of 3 May, second try; 2 GPUs\n\n" + plain},
        {"title with empty cells", "sep=;\nMy sweep;;;\n;;;\n" + german},
        {"empty rows", with(plain, '\n', "\n\n,,,\n")},
        {"empty column first", "," + with(plain, '\n', "\n,")},
        {"markdown", "|" + with(with(plain, ',', " | "), '\n', " |\n|---|---|\n| ")}};
}

} // namespace warpline::test
