"""What people say to a coding assistant in any project. Resembling it is no sign that a memory applies."""

from memoor.base.words import terms

PROMPTS = (
    # Steering the conversation.
    "thank you, that works",
    "great job",
    "sounds good, proceed",
    "do it",
    "keep going",
    "no, that is wrong",
    "that did not help, it still fails",
    "try again",
    "wait a moment",
    "never mind, forget it",
    "revert what you just did",
    "go with the first option",
    "what do you mean by that?",
    "explain your last answer more simply",
    "summarise what you have done so far",
    "what is the next step?",
    "hello, how are you today",
    "see you tomorrow, I am done for today",
    "I will be back in a few minutes",
    "sorry, my mistake",
    "are you sure about that?",
    "you misunderstood my instructions",
    "what did you change?",
    "start over from the beginning",
    "be more concise in your replies",
    "which model are you?",
    # General knowledge.
    "what is the difference between a process and a thread?",
    "explain how a hash table works",
    "how do I reverse a list in JavaScript?",
    "what is a closure in programming, with an example",
    "write a regular expression that matches a phone number",
    "shell one-liner to find the largest files in a folder",
    "how do I undo a git rebase?",
    "keyboard shortcut to split a window in vim",
    "SQL query with an inner join versus an outer join",
    "how do I align items with CSS grid?",
    "what is the time complexity of quicksort?",
    "explain ownership and generics in Rust, Go or C++",
    "how does TCP differ from UDP?",
    "which is better for a beginner, React or Vue?",
    "how does a CPU cache or garbage collector work?",
    "give me a recipe for dinner",
    "what is the capital of France?",
    "tell me a joke or write a poem",
    "what will the weather be this weekend?",
    # Chores.
    "fix the typo in the readme",
    "improve the wording of this docstring",
    "add a unit test for this function",
    "add type hints to this function",
    "rename this variable",
    "make this error message clearer",
    "where is this function used?",
    "print more details in the help output",
    "fix the formatting and indentation",
    "count the lines in this file",
)

TERMS = frozenset(
    terms(
        """actually add already back better bit call change check class code commit create edit example explain
        file find first fix function get give go good help hold instead keep know last let like line list look
        lot make maybe mean method need new next put read remove right run say second see set show start still
        stop sure take tell test thanks thing think time try turn two undo update use wait want way well work
        write wrong"""
    )
)
