def total(text):
    return sum(int(words[0]) for words in text.values())
